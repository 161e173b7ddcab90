-- An invented export of Nsight Systems: three steps of 1 ms, each with a copy, a product and a softmax.
-- pipelines/samples/nsys_training_synthetic.sqlite is made from it.
PRAGMA page_size = 512;
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (0, 'sm90_xmma_gemm_bf16'), (1, 'void softmax_warp<float>(float *, int)'),
  (2, 'cudaLaunchKernel_v7000'), (3, 'cudaMemcpyAsync_v3020'), (4, 'cudaStreamSynchronize_v3020'),
  (5, 'attention'), (6, 'TOKEN=hunter2');
CREATE TABLE TARGET_INFO_GPU (id INT, cuDevice INT, name TEXT, smCount INT, computeMajor INT, computeMinor INT);
INSERT INTO TARGET_INFO_GPU VALUES (0, 0, 'NVIDIA H200', 132, 9, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start INT, end INT, deviceId INT, streamId INT, correlationId INT,
  globalPid INT, demangledName INT, gridX INT, gridY INT, gridZ INT, blockX INT, blockY INT, blockZ INT);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start INT, end INT, deviceId INT, streamId INT, correlationId INT,
  globalPid INT, bytes INT, copyKind INT);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start INT, end INT, globalTid INT, correlationId INT, nameId INT);
CREATE TABLE NVTX_EVENTS (start INT, end INT, eventType INT, globalTid INT, text TEXT, textId INT);

CREATE TEMP VIEW steps AS
  SELECT column1 AS n, column1 * 1000000 AS t, 7 << 24 AS pid, (7 << 24) + 9 AS tid FROM (VALUES (1), (2), (3));
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY SELECT t + 100000, t + 200000, 0, 7, 10 * n + 1, pid, 2000000, 1 FROM steps;
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL
  SELECT t + 200000, t + 700000, 0, 7, 10 * n + 2, pid, 0, 64, 4, 1, 128, 1, 1 FROM steps UNION ALL
  SELECT t + 700000, t + 900000, 0, 7, 10 * n + 3, pid, 1, 512, 1, 1, 32, 4, 1 FROM steps ORDER BY 1;
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME
  SELECT t + 90000, t + 100000, tid, 10 * n + 1, 3 FROM steps UNION ALL
  SELECT t + 110000, t + 120000, tid, 10 * n + 2, 2 FROM steps UNION ALL
  SELECT t + 140000, t + 150000, tid, 10 * n + 3, 2 FROM steps UNION ALL
  SELECT t + 170000, t + 900000, tid, 10 * n + 4, 4 FROM steps;
INSERT INTO NVTX_EVENTS
  SELECT t, t + 1000000, 59, tid, 'ProfilerStep#' || n, NULL FROM steps UNION ALL
  SELECT t + 105000, t + 160000, 59, tid, NULL, 5 FROM steps UNION ALL
  SELECT t + 130000, t + 155000, 59, tid, 'aten::softmax, seq = 4, op_id = ' || n, NULL FROM steps;
