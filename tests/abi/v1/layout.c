/* The layout and constants of ABI 1 on 64-bit systems. Compiled against the frozen header and
 * against today's, in which a struct may only have grown at its end. */
#include <perfhost/abi.h>

#define AT(type, member, offset) _Static_assert(offsetof(type, member) == (offset), #member)
#define IS(constant, value) _Static_assert((constant) == (value), #constant)
#ifdef FROZEN
#define SIZE(type, size) _Static_assert(sizeof(type) == (size), #type)
#else
#define SIZE(type, size) _Static_assert(sizeof(type) >= (size), #type)
#endif

IS(sizeof(struct ArrowArray), 80);
IS(sizeof(perfhost_bytes), 16);
IS(sizeof(perfhost_child), 8);

AT(perfhost_bytes, data, 0);
AT(perfhost_bytes, size, 8);
SIZE(perfhost_bytes, 16);

AT(perfhost_column, struct_size, 0);
AT(perfhost_column, name, 8);
AT(perfhost_column, help, 16);
AT(perfhost_column, type, 24);
AT(perfhost_column, fold, 28);
SIZE(perfhost_column, 32);

AT(perfhost_child, column, 0);
AT(perfhost_child, type, 4);
SIZE(perfhost_child, 8);

AT(perfhost_batch, struct_size, 0);
AT(perfhost_batch, kernels, 8);
AT(perfhost_batch, calls, 88);
AT(perfhost_batch, kernel_children, 168);
AT(perfhost_batch, call_children, 176);
SIZE(perfhost_batch, 184);

AT(perfhost_option, struct_size, 0);
AT(perfhost_option, name, 8);
AT(perfhost_option, help, 16);
AT(perfhost_option, default_text, 24);
AT(perfhost_option, choices, 32);
AT(perfhost_option, type, 40);
AT(perfhost_option, required, 44);
SIZE(perfhost_option, 48);

AT(perfhost_value, struct_size, 0);
AT(perfhost_value, integer, 8);
AT(perfhost_value, number, 16);
AT(perfhost_value, texts, 24);
AT(perfhost_value, directory, 32);
SIZE(perfhost_value, 40);

AT(perfhost_report, struct_size, 0);
AT(perfhost_report, message, 8);
AT(perfhost_report, topic, 16);
AT(perfhost_report, option, 24);
AT(perfhost_report, line, 32);
AT(perfhost_report, severity, 40);
SIZE(perfhost_report, 48);

AT(perfhost_host, struct_size, 0);
AT(perfhost_host, context, 8);
AT(perfhost_host, data_directory, 16);
AT(perfhost_host, extension, 24);
AT(perfhost_host, report, 32);
AT(perfhost_host, is_wanted, 40);
AT(perfhost_host, emit, 48);
AT(perfhost_host, skip_lines, 56);
AT(perfhost_host, foreign_text, 64);
AT(perfhost_host, set_state, 72);
AT(perfhost_host, open_output, 80);
AT(perfhost_host, write_output, 88);
AT(perfhost_host, output_file, 96);
AT(perfhost_host, terminal_width, 104);
AT(perfhost_host, progress, 112);
AT(perfhost_host, earlier_report, 120);
SIZE(perfhost_host, 128);

AT(perfhost_step, struct_size, 0);
AT(perfhost_step, reads, 8);
AT(perfhost_step, read_count, 16);
AT(perfhost_step, adds, 24);
AT(perfhost_step, mode, 32);
AT(perfhost_step, data, 40);
AT(perfhost_step, run, 48);
SIZE(perfhost_step, 56);

AT(perfhost_binder, struct_size, 0);
AT(perfhost_binder, context, 8);
AT(perfhost_binder, host, 16);
AT(perfhost_binder, option, 24);
AT(perfhost_binder, input_count, 32);
AT(perfhost_binder, input_name, 40);
AT(perfhost_binder, peek, 48);
AT(perfhost_binder, input_column, 56);
AT(perfhost_binder, read_column, 64);
AT(perfhost_binder, add_column, 72);
AT(perfhost_binder, add_step, 80);
SIZE(perfhost_binder, 88);

AT(perfhost_chunk, struct_size, 0);
AT(perfhost_chunk, bytes, 8);
AT(perfhost_chunk, state, 24);
AT(perfhost_chunk, first_line, 40);
AT(perfhost_chunk, input, 48);
SIZE(perfhost_chunk, 56);

AT(perfhost_parser, struct_size, 0);
AT(perfhost_parser, score, 8);
AT(perfhost_parser, open_worker, 16);
AT(perfhost_parser, parse, 24);
AT(perfhost_parser, finish, 32);
AT(perfhost_parser, close_worker, 40);
SIZE(perfhost_parser, 48);

AT(perfhost_stream, struct_size, 0);
AT(perfhost_stream, consume, 8);
AT(perfhost_stream, finish, 16);
SIZE(perfhost_stream, 24);

AT(perfhost_plugin, abi_version, 0);
AT(perfhost_plugin, struct_size, 8);
AT(perfhost_plugin, name, 16);
AT(perfhost_plugin, summary, 24);
AT(perfhost_plugin, details, 32);
AT(perfhost_plugin, kind, 40);
AT(perfhost_plugin, flags, 44);
AT(perfhost_plugin, options, 48);
AT(perfhost_plugin, columns, 56);
AT(perfhost_plugin, bind, 64);
AT(perfhost_plugin, destroy, 72);
AT(perfhost_plugin, parser, 80);
AT(perfhost_plugin, stream, 88);
SIZE(perfhost_plugin, 96);

IS(PERFHOST_OK, 0);
IS(PERFHOST_FAILED, 1);
IS(PERFHOST_BOOL, 1);
IS(PERFHOST_INT, 2);
IS(PERFHOST_FLOAT, 3);
IS(PERFHOST_TEXT, 4);
IS(PERFHOST_FOLD_SAME, 0);
IS(PERFHOST_FOLD_SUM, 1);
IS(PERFHOST_FOLD_MEAN, 2);
IS(PERFHOST_FOLD_MIN, 3);
IS(PERFHOST_FOLD_MAX, 4);
IS(PERFHOST_FOLD_RATE, 5);
IS(PERFHOST_KEY, -1);
IS(PERFHOST_OPTION_BOOL, 1);
IS(PERFHOST_OPTION_INT, 2);
IS(PERFHOST_OPTION_FLOAT, 3);
IS(PERFHOST_OPTION_TEXT, 4);
IS(PERFHOST_OPTION_LIST, 5);
IS(PERFHOST_OPTION_PATH, 6);
IS(PERFHOST_OPTION_OUTPUT, 7);
IS(PERFHOST_NOTE, 1);
IS(PERFHOST_WARNING, 2);
IS(PERFHOST_MALFORMED, 3);
IS(PERFHOST_CHECK_FAILED, 4);
IS(PERFHOST_ERROR, 5);
IS(PERFHOST_STEP_REPLACE, 0);
IS(PERFHOST_STEP_FILL, 1);
IS(PERFHOST_STEP_KEEP, 2);
IS(PERFHOST_KIND_PARSER, 1);
IS(PERFHOST_KIND_TRANSFORM, 2);
IS(PERFHOST_KIND_SINK, 3);
IS(PERFHOST_PARALLEL, 1);
IS(PERFHOST_RAW_BYTES, 2);
IS(PERFHOST_SEPARATE_INPUTS, 4);
IS(PERFHOST_FALLBACK, 8);
