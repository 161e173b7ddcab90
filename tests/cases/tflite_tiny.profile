============================== Run Order ==============================
[node type]	[first]	[avg ms]	[%]	[cdf%]	[mem KB]	[times called]	[Name]
TfLiteXNNPackDelegate	0.600	0.600	60.000%	60.000%	0.000	1	[c2]:4
PAD	0.100	0.100	10.000%	70.000%	0.000	1	[padded]:2
FULLY_CONNECTED	0.300	0.300	30.000%	100.000%	0.000	1	[scores]:3

Timings (microseconds): count=1 curr=1000
