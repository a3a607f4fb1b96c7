import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { layoutFaults } from './layout.mjs';

const MARKUP = `<b>&"'`;
const TOKENS = [`t${MARKUP}`, '</svg><script>alert(1)</script>', '&amp;', 'W'.repeat(300), '学校', 'x\u0001y'];

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'seqlore-'));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
});
after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

const fixture = (name) => fileURLToPath(new URL(`../../fixtures/${name}`, import.meta.url));
const careers = fixture('careers.txt');
const lives = [fixture('lives.csv'), '--states', 'Sep.10..Aug.14', '--legend', fixture('legend.csv')];
const rows = Array.from({ length: 36 }, (_, row) => {
  const kind = row % 3;
  const states = Array.from({ length: 8 }, (_, at) => TOKENS[2 * kind + (at > row % 7 ? 1 : 0)]);
  // Two rows have the wrong label, so that there are mistakes to show.
  const label = [`l${MARKUP}`, 'M'.repeat(300), 'plain'][row < 2 ? kind + 1 : kind];
  return [`i${MARKUP}${row}`, label, `v${MARKUP}${row % 2}`, ...states];
});
const header = ['id', 'label', `c${MARKUP}`, ...Array.from({ length: 8 }, (_, at) => `s${at}`)];
const line = (cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(',');
fs.writeFileSync(path.join(folder, 'odd.csv'), [header, ...rows].map(line).join('\n'));
const odd = ['odd.csv', '--states', 's0..s7', '--id', 'id', '--label', 'label'];

// A tangle of 50 activities, among them the odd tokens, with loops and steps back.
const events = Array.from({ length: 1200 }, (_, event) => {
  const activity = (event * event + Math.floor(event / 7)) % 50;
  return [`c${Math.floor(event / 12)}`, TOKENS[activity] ?? `check the order ${activity}`, `${event * event}`];
});
fs.writeFileSync(path.join(folder, 'log.csv'), [['case', 'step', 'at'], ...events].map(line).join('\n'));
const log = ['log.csv', '--case', 'case', '--event', 'step', '--time', 'at'];

fs.writeFileSync(path.join(folder, 'one.txt'), 'a a b\n');

/** Opens `file`, checks what every page and plot must meet, and gives its text. */
async function open(page, file) {
  const url = pathToFileURL(file).href;
  const faults = [];
  page.removeAllListeners();
  page.on('console', (message) => faults.push(`console: ${message.text()}`));
  page.on('pageerror', (error) => faults.push(`error: ${error}`));
  page.on('request', (request) => request.url() === url || faults.push(`request: ${request.url()}`));
  await page.goto(url);
  faults.push(...(await page.evaluate(layoutFaults)));
  const { strays, text } = await page.evaluate(() => ({
    strays: document.querySelectorAll('script, img, parsererror, b:not(.tiles b)').length,
    text: document.documentElement.textContent,
  }));
  assert.deepEqual({ file, faults, strays }, { file, faults: [], strays: 0 });
  return text;
}

const typed = [`t${MARKUP}`, `i${MARKUP}`, `l${MARKUP}`, TOKENS[1], TOKENS[2]];
const cases = {
  careers: [['cluster', careers], ['240 sequences', 'university']],
  linkage: [['cluster', ...odd, '--method', 'ward', '--by', header[2]], [...typed, header[2], `v${MARKUP}`]],
  rules: [['cluster', ...odd, '--method', 'tree', '-k', '3'], [...typed, 'digraph']],
  description: [['describe', ...odd, '--by', header[2]], [typed[0], `v${MARKUP}`]],
  covariates: [['relate', ...odd, '--measure', 'om', '--by', 'label', header[2], '--tree'], [typed[2], header[2]], 'regression-tree.svg'],
  study: [['cluster', ...lives, '--measure', 'om-spell', '-k', '3..5', '--by', 'grades', '--every-row'], ['Further education', 'Hubert']],
  single: [['cluster', 'one.txt'], ['1 cluster in 1 sequence']],
  model: [['train', ...odd, '--method', 'reference'], [typed[0], typed[2], 'What speaks for it']],
  folds: [['evaluate', ...odd, '--method', 'tree'], [...typed, 'Worst mistakes']],
  log: [['describe', ...log], [typed[0], TOKENS[1], '50 activities', 'digraph'], 'process-map.svg'],
  cases: [['cluster', ...log, '--method', 'ward', '-k', '2'], ['Median wait'], 'cluster-1-process-map.svg'],
};
for (const [name, [command, expected, main = 'overview.svg']] of Object.entries(cases)) {
  test(`the ${name} report is sound, and shows text as typed`, async () => {
    const outputs = ['--report', `${name}.html`, '--plots', name, '--quiet'];
    execFileSync(process.env.SEQLORE, [...command, ...outputs], { cwd: folder });
    const page = await browser.newPage();
    for (const width of [390, 1280]) {
      await page.setViewportSize({ width, height: 900 });
      const text = await open(page, path.join(folder, `${name}.html`));
      assert.deepEqual(expected.filter((words) => !text.includes(words)), []);
    }
    const plots = fs.readdirSync(path.join(folder, name));
    assert.ok(plots.includes(main));
    // The plots of the other groups are drawn like the first one's.
    for (const plot of plots.filter((plot) => !/^(cluster|class)-(?!1-)/.test(plot))) {
      await open(page, path.join(folder, name, plot));
    }
    await page.close();
  });
}

test('bad report flags are refused, and the input is kept', () => {
  const refusals = {
    'also an input': ['--report', 'one.txt'],
    'two outputs': ['--report', 'twice', '-o', 'twice'],
    'standard output': ['--report', '-'],
    'needs a folder': ['--plots', 'one.txt'],
    '--by needs a column': ['--report', 'no.html', '--by', 'nothing'],
  };
  for (const [message, flags] of Object.entries(refusals)) {
    const options = { cwd: folder, encoding: 'utf8' };
    const { status, stderr } = spawnSync(process.env.SEQLORE, ['cluster', 'one.txt', ...flags], options);
    assert.ok(status === 2 && stderr.includes(message), stderr);
  }
  assert.equal(fs.readFileSync(path.join(folder, 'one.txt'), 'utf8'), 'a a b\n');
});
