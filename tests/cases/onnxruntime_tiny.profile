[
{"cat": "Node", "pid": 1, "tid": 1, "dur": 10, "ts": 1, "ph": "X", "name": "stem_token_1_kernel_time", "args": {"op_name": "QLinearConv", "provider": "CPUExecutionProvider", "input_type_shape": [{"uint8": [1, 8, 8, 3]}], "output_type_shape": [{"uint8": [1, 8, 8, 4]}]}},
{"cat": "Node", "pid": 1, "tid": 1, "dur": 10, "ts": 11, "ph": "X", "name": "_token_4_kernel_time", "args": {"op_name": "QLinearConv", "provider": "CPUExecutionProvider", "input_type_shape": [{"uint8": [1, 8, 8, 4]}], "output_type_shape": [{"uint8": [1, 4, 4, 6]}]}},
{"cat": "Node", "pid": 1, "tid": 1, "dur": 10, "ts": 21, "ph": "X", "name": "pool_token_5_kernel_time", "args": {"op_name": "NhwcMaxPool", "provider": "CPUExecutionProvider", "input_type_shape": [{"uint8": [1, 4, 4, 6]}], "output_type_shape": [{"uint8": [1, 2, 2, 6]}]}},
{"cat": "Session", "pid": 1, "tid": 1, "dur": 40, "ts": 0, "ph": "X", "name": "model_run", "args": {}}
]
