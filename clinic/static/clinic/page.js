// Keeps a page current while it is open, if it has a stamp to compare.

import { drawCharts } from "./charts.js";
import "./copy.js";

const POLL = 2000;
const UNATTENDED = { redirect: "error", headers: { "X-Unattended": "1" } }; // Does not put off the idle time-out.

// Never from under someone who is typing or has something open.
const isInUse = () => document.querySelector("form.unsaved, main details[open]");

async function refresh() {
  const main = document.querySelector("main");
  const stamp = await fetch(main.dataset.stampUrl, UNATTENDED);
  if (!stamp.ok || (await stamp.text()) === main.dataset.stamp || isInUse()) return;
  const response = await fetch(location.href, UNATTENDED);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok || isInUse()) return;
  for (const old of main.querySelectorAll(".js-plotly-plot")) Plotly.purge(old);
  main.replaceWith(page.querySelector("main"));
  await drawCharts();
}

async function keepCurrent() {
  if (!document.hidden) await refresh().catch(() => {});
  setTimeout(keepCurrent, POLL);
}

if (document.querySelector("[data-stamp]")) setTimeout(keepCurrent, POLL);
