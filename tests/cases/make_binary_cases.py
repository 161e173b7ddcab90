"""Writes the invented xplanes in pipelines/samples and the tiny models in this folder.

The files are committed, so run it only after a change. It needs Debian's python3-flatbuffers.
"""

import json
import struct
from pathlib import Path

import flatbuffers

CASES = Path(__file__).parent
SAMPLES = CASES.parent.parent / "pipelines" / "samples"


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(*fields):
    """A protocol buffer, from pairs of a number and a value or a list of values."""
    out = b""
    for number, values in fields:
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                out += varint(number << 3) + varint(value)
            elif isinstance(value, float):
                out += varint(number << 3 | 1) + struct.pack("<d", value)
            else:
                data = value.encode() if isinstance(value, str) else value
                out += varint(number << 3 | 2) + varint(len(data)) + data
    return out


# ---- XLA

F32, BF16, S8, TUPLE = 11, 16, 2, 13


def shape(kind, *sizes):
    return message((2, kind), (3, list(sizes)))


def instruction(number, name, opcode, result, operands=(), *more):
    return message((1, name), (2, opcode), (3, result), (35, number), (36, list(operands)), *more)


def program(name, *computations):
    """The last instruction of each computation is its root."""
    bodies = [
        message((2, [each for _, each in body]), (5, number), (6, body[-1][0]))
        for number, body in enumerate(computations, 1)
    ]
    return message((1, message((1, name), (3, bodies))))


def numbered(first, *instructions):
    return [(n, instruction(n, *each)) for n, each in enumerate(instructions, first)]


class Plane:
    def __init__(self, name, **stats):
        self.name, self.stat_keys, self.event_keys, self.lines = name, {}, {}, {}
        self.own = self.stats(stats)

    def stats(self, stats):
        numbers = {int: 4, float: 2, str: 5, bytes: 6}
        return [
            message(
                (1, self.stat_keys.setdefault(name, len(self.stat_keys) + 1)),
                (numbers[type(value)], value),
            )
            for name, value in stats.items()
        ]

    def key(self, title, shown="", **stats):
        fields = message((2, title), (4, shown), (5, self.stats(stats)))
        return self.event_keys.setdefault(fields, len(self.event_keys) + 1)

    def add(self, line, key, start_us, length_us, **stats):
        times = (2, start_us * 10**6), (3, length_us * 10**6)
        self.lines.setdefault(line, []).append(message((1, key), *times, (4, self.stats(stats))))

    def encode(self):
        lines = [message((2, name), (4, events)) for name, events in self.lines.items()]
        events = [message((1, key), (2, fields)) for fields, key in self.event_keys.items()]
        stats = [message((1, key), (2, message((2, name)))) for name, key in self.stat_keys.items()]
        return message((2, self.name), (3, lines), (4, events), (5, stats), (6, self.own))


def write_space(name, *planes):
    space = message((1, [plane.encode() for plane in planes]), (4, "secret-host"))
    (SAMPLES / f"xla_{name}_synthetic.xplane.pb").write_bytes(space)


def gpu_program():
    def with_scratch(result):
        return message((2, TUPLE), (4, [result, shape(S8, 1 << 22)]))

    axes = {"lhs_contracting_dimensions": ["0"], "lhs_batch_dimensions": []}
    window = message((1, [message((1, 3), (2, 2), (3, 1), (5, 1), (6, 1))] * 2))
    nchw = message((7, 0), (8, 1), (11, [2, 3]), (9, 0), (10, 1), (12, [2, 3]))
    sliced = numbered(
        20,
        ("p", "parameter", shape(BF16, 6, 1024, 1024)),
        ("s", "dynamic-slice", shape(BF16, 1, 1024, 1024), [20]),
        ("t", "tanh", shape(BF16, 1, 1024, 1024), [21]),
    )
    gradient = message((2, "jit(train)/transpose(jvp(Net))/Dense_0/dot_general"))
    entry = numbered(
        1,
        ("a", "parameter", shape(BF16, 4096, 1024)),
        ("b", "parameter", shape(BF16, 4096, 2048)),
        ("x", "parameter", shape(BF16, 8, 16, 64, 64)),
        ("w", "parameter", shape(BF16, 32, 16, 3, 3)),
        ("stack", "parameter", shape(BF16, 6, 1024, 1024)),
        (
            *("custom-call.1", "custom-call", with_scratch(shape(BF16, 1024, 2048)), [1, 2]),
            *((28, "__cublas$gemm"), (7, gradient)),
            (43, json.dumps({"gemm_backend_config": {"dot_dimension_numbers": axes}})),
        ),
        (
            *("cudnn-conv.1", "custom-call", with_scratch(shape(BF16, 8, 32, 32, 32)), [3, 4]),
            *((28, "__cudnn$convForward"), (15, window), (16, nchw)),
        ),
        ("loop_tanh_fusion", "fusion", shape(BF16, 1, 1024, 1024), [5], (38, 1)),
        ("all-reduce-start", "all-reduce-start", shape(BF16, 4096, 1024), [1]),
    )
    return program("jit_train", sliced, entry)


def write_gpu():
    programs = Plane("/host:metadata")
    programs.key("jit_train(7)", **{"Hlo Proto": gpu_program()})
    sizes = {"core_count": 256, "memory_size": 288 << 30, "clock_rate": 2_400_000}
    device = Plane("/device:GPU:0", compute_cap_major=9, compute_cap_minor=5, **sizes)
    host = Plane("/host:CPU")
    kernels = [
        ("custom-call.1", "Cijk_Ailk_Bjlk_BBS", 40),
        ("cudnn-conv.1", "Im2d2Col", 5),
        ("cudnn-conv.1", "Cijk_Ailk_Bljk_BBS", 15),
        ("loop_tanh_fusion", "loop_tanh_fusion.kd", 4),
        ("all-reduce-start", "ncclDevKernel_Generic", 30),
    ]
    for run in range(3):
        now = 200 * run + 20
        for place, (op, kernel, length) in enumerate(kernels):
            stats = {"hlo_op": op, "hlo_module": "jit_train", "program_id": 7}
            stats |= {"correlation_id": 10 * run + place + 1, "source": "/secret/train.py:3"}
            launch = host.key("hipModuleLaunchKernel")
            host.add("python", launch, 200 * run + 3 * place, 2, **stats)
            device.add("Stream #1(Kernel)", device.key(kernel), now, length, **stats)
            device.add("XLA Ops", device.key(op), now, length)
            now += length
    write_space("gpu", programs, device, Plane("/device:GPU:1"), host)


def write_tpu():
    peaks = {"peak_teraflops_per_second": 500.0, "peak_hbm_bw_gigabytes_per_second": 2000.0}
    device = Plane("/device:TPU:0", device_type_string="TPU v9", **peaks)
    ops = [
        ("while.1", "while", 0, 62, 10**10, 10**7),
        ("fusion.2", "convolution fusion", 1, 40, 10**10, 10**7),
        ("add_fusion", "loop fusion", 41, 20, 10**6, 3 * 10**7),
        ("copy-done", "copy-done", 62, 8, 0, 10**6),
        ("kernel.1", "custom-call", 70, 10, 123, 0),
    ]
    for start in (0, 100):
        device.add("XLA Modules", device.key("jit_f(18000000000000000000)"), start, 80)
        for name, category, offset, length, flops, moved in ops:
            stats = {"hlo_category": category, "program_id": 18 * 10**18}
            stats |= {"flops": flops, "bytes_accessed": moved}
            key = device.key(f'%{name} = f32[8] op(), file="/secret/f.py"', name, **stats)
            device.add("XLA Ops", key, start + offset, length)
        device.add("Async XLA Ops", device.key("%copy-start = f32[8] op()"), start, 70)
    write_space("tpu", device)


# ---- Models


def table(builder, *slots):
    """Each slot is its number, the builder's name for its type, and its value."""
    builder.StartObject(8)
    for number, kind, value in slots:
        getattr(builder, f"Prepend{kind}Slot")(number, value, 0)
    return builder.EndObject()


def vector(builder, number, kind, items):
    builder.StartVector(4, len(items), 4)
    for item in reversed(items):
        getattr(builder, f"Prepend{kind}")(item)
    return number, "UOffsetTRelative", builder.EndVector()


def write_tflite():
    conv, depthwise, pad, dense = range(4)
    sizes = {
        "image": [1, 8, 8, 3],
        "w1": [4, 3, 3, 3],
        "c1": [1, 4, 4, 4],
        "w2": [1, 3, 3, 4],
        "c2": [1, 4, 4, 4],
        "padded": [1, 5, 5, 4],
        "w3": [10, 100],
        "scores": [1, 10],
    }
    builder = flatbuffers.Builder()
    offsets = "UOffsetTRelative"
    tensors = [
        table(
            builder,
            vector(builder, 0, "Int32", dims),
            (1, "Int8", 9 if name == "w3" else 0),
            (3, offsets, builder.CreateString(name)),
        )
        for name, dims in sizes.items()
    ]
    operators = [
        table(
            builder,
            (0, "Uint32", code),
            vector(builder, 1, "Int32", inputs),
            vector(builder, 2, "Int32", [output]),
            (4, offsets, table(builder, (1, "Int32", stride), (2, "Int32", stride))),
        )
        for code, inputs, output, stride in [
            (conv, [0, 1, -1], 2, 2),
            (depthwise, [2, 3], 4, 1),
            (pad, [4], 5, 0),
            (dense, [5, 6], 7, 0),
        ]
    ]
    graph = table(
        builder, vector(builder, 0, offsets, tensors), vector(builder, 3, offsets, operators)
    )
    codes = [table(builder, (0, "Int8", code)) for code in (3, 4, 34, 9)]
    root = table(builder, vector(builder, 1, offsets, codes), vector(builder, 2, offsets, [graph]))
    builder.Finish(root, b"TFL3")
    (CASES / "tflite_tiny.tflite").write_bytes(builder.Output())


def write_onnx():
    def node(name, kind, inputs, output, **attributes):
        lists = [message((1, key), (8, values)) for key, values in attributes.items()]
        return message((1, inputs), (2, output), (3, name), (4, kind), (5, lists))

    nodes = [
        node("", "DequantizeLinear", ["w1_quantized"], "w1"),
        node("stem", "Conv", ["x", "w1"], "c1", dilations=[2, 2], pads=[2, 2, 2, 2]),
        node("", "Conv", ["c1", "w2"], "c2", strides=[2, 2]),
        node("pool", "MaxPool", ["c2"], "p", kernel_shape=[2, 2], strides=[2, 2]),
    ]
    weights = [
        message((1, [4, 3, 3, 3]), (2, 3), (8, "w1_quantized")),
        message((1, [6, 4, 2, 2]), (2, 3), (8, "w2")),
    ]
    model = message((1, 10), (7, message((1, nodes), (5, weights))))
    (CASES / "onnxruntime_tiny.onnx").write_bytes(model)


write_gpu()
write_tpu()
write_tflite()
write_onnx()
