// The report's table, heat map and profiles. `data` comes from report.py. Needs controls.js and network.js.
const MAX_PANELS = 40;
const PANEL = { width: 280, height: 190, left: 44, right: 268, top: 24, bottom: 152 };
const find = (selector) => document.querySelector(selector);
const computeMean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;
const roundToDigits = (number, digits) => Number(number.toPrecision(digits));

const isNetwork = !data.changes;
const symbols = new Map(data.symbols);
const profiles = new Map(data.profiles);
const records = data.rows.map((row) => Object.fromEntries(data.columns.map((name, index) => [name, row[index]])));
const rows = records.map((record) => ({ genes: data.keys.map((key) => String(record[key])), fdr: record.fdr }));
const samplesBySeries = Map.groupBy(data.series.keys(), (sample) => data.series[sample]);
let shownIndices = [];

// Each curve is { role, series, values }. Samples without a time are drawn in their order, with no line.
const drawPanel = (parent, title, curves, [low, high]) => {
  const samples = [...new Set(curves.flatMap(({ series }) => samplesBySeries.get(series)))];
  const isTimed = samples.every((sample) => Number.isFinite(data.times?.[sample]));
  const xs = new Map(samples.map((sample, order) => [sample, isTimed ? data.times[sample] : order + 1]));
  const [first, last] = [Math.min(...xs.values()), Math.max(...xs.values())];
  const scaleX = (x) => PANEL.left + 6 + ((x - first) / (last - first || 1)) * (PANEL.right - PANEL.left - 6);
  const scaleY = (y) => PANEL.top + ((high - y) / (high - low || 1)) * (PANEL.bottom - PANEL.top - 6);
  const svg = addShape(parent, "svg", { viewBox: `0 0 ${PANEL.width} ${PANEL.height}`, role: "img", "aria-label": title });
  addShape(svg, "text", { x: PANEL.left, y: 14, "font-weight": "bold" }, title);
  addShape(svg, "path", { d: `M${PANEL.left} ${PANEL.top}V${PANEL.bottom}H${PANEL.right}`, fill: "none", stroke: "#777" });
  for (const tick of [low, (low + high) / 2, high]) {
    addShape(svg, "text", { x: PANEL.left - 4, y: scaleY(tick) + 4, "text-anchor": "end" }, roundToDigits(tick, 3));
  }
  for (const tick of [first, last]) addShape(svg, "text", { x: scaleX(tick), y: PANEL.bottom + 15, "text-anchor": "middle" }, tick);
  const label = isTimed ? `Time (${data.unit})` : "Sample";
  addShape(svg, "text", { x: (PANEL.left + PANEL.right) / 2, y: PANEL.bottom + 22, "text-anchor": "middle" }, label);
  for (const { role, series, values } of curves) {
    const group = addShape(svg, "g", { class: role, fill: "currentColor" });
    const measured = samplesBySeries.get(series).filter((sample) => Number.isFinite(values[sample]));
    for (const sample of measured) addShape(group, "circle", { cx: scaleX(xs.get(sample)), cy: scaleY(values[sample]), r: 2.5, opacity: 0.6 });
    if (!isTimed) continue;
    const means = [...Map.groupBy(measured, (sample) => xs.get(sample))].map(([time, replicates]) =>
      [scaleX(time), scaleY(computeMean(replicates.map((sample) => values[sample])))]);
    addShape(group, "polyline", { points: means.join(" "), fill: "none", stroke: "currentColor", "stroke-width": 2 });
  }
};

// Draw [title, curves] pairs under `caption`, on one y scale.
const drawPanels = (caption, panels) => {
  const section = addElement(find("#panels"), "section");
  const values = panels.flatMap(([, curves]) =>
    curves.flatMap(({ series, values }) => samplesBySeries.get(series).map((sample) => values[sample]))).filter(Number.isFinite);
  addElement(section, "p", { textContent: values.length ? caption : `${caption} Not measured.` });
  if (!values.length) return;
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const step = 10 ** Math.floor(Math.log10((high - low) / 2 || 1));
  const limits = [step * Math.floor(low / step), step * Math.ceil(high / step)];
  for (const [title, curves] of panels.slice(0, MAX_PANELS)) drawPanel(section, title, curves, limits);
  if (panels.length > MAX_PANELS) section.append(`${panels.length - MAX_PANELS} more are not drawn.`);
};

const showEdge = (index) => {
  const [regulator, target] = rows[index].genes.map((gene) => formatGene(gene, symbols));
  const { verb } = EDGE_STYLES.get(data.directed ? (records[index].sign ?? 0) : "undirected");
  find("#profiles h2").textContent = `${regulator} ${verb} ${target}`;
  const curves = rows[index].genes.map((gene, side) => {
    const mean = computeMean(profiles.get(gene).filter(Number.isFinite));
    return { role: data.keys[side], values: profiles.get(gene).map((value) => (value ?? NaN) - mean) };
  });
  const regulatorLegend = curves[0].values.some(Number.isFinite) ? "is green" : "was not measured";
  drawPanels(
    `Log2 expression about each gene's mean. The regulator ${regulatorLegend}, and the target is black.`,
    [...samplesBySeries.keys()].map((series) => [series, curves.map((curve) => ({ ...curve, series }))]),
  );
};

const showResponse = (index) => {
  const [gene] = rows[index].genes;
  find("#profiles h2").textContent = formatGene(gene, symbols);
  const drawComparisons = (quantity, values) => drawPanels(
    `${quantity}: the series in green${data.controls.some(([, control]) => control !== null) ? ", its control in grey" : ""}.`,
    data.controls.map(([series, control]) => [
      control === null ? series : `${series} against ${control}`,
      [{ role: "control", series: control, values }, { role: "treated", series, values }].filter((curve) => curve.series !== null),
    ]),
  );
  if (data.activities) drawComparisons("Activity, from the regulator's known targets", data.activities[index]);
  drawComparisons(data.activities ? "Log2 expression of the regulator's own gene" : "Log2 expression", profiles.get(gene));
};

const showRow = (index) => {
  find("#panels").replaceChildren();
  find("#profiles").hidden = index === undefined;
  if (index !== undefined) (isNetwork ? showEdge : showResponse)(index);
  for (const row of document.querySelectorAll("tbody tr")) row.classList.toggle("selected", row.dataIndex === index);
};

const selectRow = (index) => {
  showRow(index);
  find("#panels section").scrollIntoView({ block: "nearest" });
};

const addRow = (body, index) => Object.assign(body.insertRow(), {
  dataIndex: index, tabIndex: 0, onclick: () => selectRow(index), onkeydown: ({ key }) => key === "Enter" && selectRow(index),
});

// The returned function draws the rows at the given indices, on a colour scale that fits them.
const createHeatMap = (root) => {
  const legend = addElement(root, "p", { className: "legend" });
  const table = addElement(addElement(root, "div", { className: "scroll" }), "table", { className: "heat-map" });
  const [seriesRow, timeRow] = [table.createTHead().insertRow(), table.tHead.insertRow()];
  addElement(seriesRow, "td");
  addElement(timeRow, "td", { textContent: data.times ? `Time (${data.unit})` : "" });
  let seriesCell;
  for (const [series, time] of data.comparisons) {
    if (seriesCell?.textContent === series) seriesCell.colSpan++;
    else seriesCell = addElement(seriesRow, "th", { textContent: series });
    addElement(timeRow, "th", { textContent: data.times ? roundToDigits(time, 3) : "" });
  }
  const body = table.createTBody();
  return (indices) => {
    const limit = indices.flatMap((index) => data.changes[index]).reduce((a, b) => Math.max(a, Math.abs(b)), 0) || 1;
    legend.replaceChildren(`${data.quantity}: −${roundToDigits(limit, 2)}`, document.createElement("span"), `+${roundToDigits(limit, 2)}`);
    body.replaceChildren();
    for (const index of indices) {
      const row = addRow(body, index);
      addElement(row, "th", { textContent: formatGene(rows[index].genes[0], symbols) });
      for (const value of data.changes[index]) {
        const colour = `color-mix(in srgb, var(${value > 0 ? "--up" : "--down"}) ${(100 * Math.abs(value)) / limit}%, #fff)`;
        addElement(row, "td", { title: value ?? "not measured", style: `background: ${value === null ? "#bbb" : colour}` });
      }
    }
  };
};

const formatTableCell = (value) => {
  if (!Number.isFinite(value) || Number.isInteger(value)) return value;
  return Math.abs(value) < 1e-3 ? value.toExponential(1) : roundToDigits(value, 4);
};

// As in helpers.io: an apostrophe keeps a spreadsheet from evaluating text as a formula.
const formatTsvCell = (value) => {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "string") return value ?? "";
  const text = /^[\s']*[=+@-]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]|^#/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
};

const saveTsv = () => {
  const lines = [data.columns, ...shownIndices.map((index) => data.rows[index])].map((row) => `${row.map(formatTsvCell).join("\t")}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/tab-separated-values" }));
  Object.assign(document.createElement("a"), { href, download: `${data.noun}.tsv` }).click();
};

if (rows.length) {
  // Symbols are listed directly after the ids, where they need no scrolling.
  const leading = [...data.keys, ...data.columns.filter((name) => /^(regulator_|target_)?symbol$/.test(name))];
  const columns = [...new Set([...leading, ...data.columns])];
  for (const textContent of columns) addElement(find("#table thead tr"), "th", { textContent });
  const counts = isNetwork ? EDGE_COUNTS : { noun: data.noun, maxCount: 1000, initialCount: 50 };
  const selectGene = createFilter(find("#controls"), { rows, symbols, ...counts }, (indices, gene) => {
    shownIndices = indices;
    find("#table tbody").replaceChildren();
    for (const index of indices) {
      const row = addRow(find("#table tbody"), index);
      for (const name of columns) row.insertCell().textContent = formatTableCell(records[index][name]);
    }
    renderFigure(indices, gene);
    showRow(indices[0]);
  });
  const edges = rows.map(({ genes }, index) => [...genes, records[index].score, records[index].sign ?? 0]);
  const renderFigure = isNetwork
    ? createNetwork(find("#figure"), { edges, symbols, directed: data.directed, onGene: selectGene, onEdge: selectRow })
    : createHeatMap(find("#figure"));
  find("#save").onclick = saveTsv;
  selectGene("");
} else {
  find("#results").remove();
}
for (const element of document.querySelectorAll(`[data-kind]:not([data-kind~=${data.noun}])`)) element.remove();
