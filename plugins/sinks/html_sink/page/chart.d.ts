// Chart.js is a script of its own in the page, which leaves this global.
declare const Chart: typeof import("chart.js").Chart;
