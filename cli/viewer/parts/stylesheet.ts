import type { Role } from '../../../shared/page/layout/areas.ts';
import { PLOT_STYLE } from '../../../shared/publish/report/plot.ts';

/** Each is dark enough to carry white text. */
const ROLE_COLOURS: Record<Role, string> = {
  main: '#15803d',
  title: '#dc2626',
  navigation: '#2563eb',
  header: '#9333ea',
  footer: '#57534e',
  sidebar: '#c2570c',
  comments: '#0e7490',
  advertisement: '#db2777',
  form: '#8a6d00',
};

export const STYLESHEET = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f6f8, #12151a);
  --surface: light-dark(#fff, #1b1f26);
  --line: light-dark(#dde1e7, #333a45);
  --edge: light-dark(#8b94a3, #6b7585);
  --ink: light-dark(#1a2230, #e4e8ee);
  --soft: light-dark(#586374, #a0aab9);
  --accent: light-dark(#1d5bc4, #85b2fa);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
  --gutter: max(1rem, (100% - 78rem) / 2);
}
*, ::before { box-sizing: border-box }
body {
  margin: 0; background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
}
main { padding: 1.25rem var(--gutter) 3rem }
h1 { margin: 0 0 .25rem; font-size: 1.45rem; line-height: 1.3; overflow: hidden }
h2 { margin: 1.75rem 0 .6rem; font-size: 1.05rem }
a { color: var(--accent); text-decoration: none }
a:hover, p a { text-decoration: underline }
i, small { color: var(--soft) }
code { font: .88em var(--mono) }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
.skip { position: absolute; top: -4rem; left: 1rem; padding: .5rem 1rem; background: var(--surface) }
.skip:focus { top: .5rem }

body > header {
  display: flex; flex-wrap: wrap; align-items: center; gap: 0 2rem; padding: 0 var(--gutter);
  background: var(--surface); border-bottom: 1px solid var(--line);
}
.brand { display: flex; align-items: center; gap: .5rem; min-width: 0; margin: .7rem 0; white-space: nowrap }
.brand span { max-width: 16rem; overflow: hidden; text-overflow: ellipsis; color: var(--soft) }
.tabs { display: flex; flex-wrap: wrap; gap: 0 1.4rem }
main .tabs { margin: .5rem 0 .9rem; border-bottom: 1px solid var(--line) }
.tabs a { margin-bottom: -1px; padding: .55rem 0; border-bottom: 2px solid transparent; color: var(--soft) }
header .tabs a { padding: .8rem 0 }
.tabs a:hover, .tabs [aria-current=page] { color: var(--ink); text-decoration: none }
.tabs a[aria-current=page] { border-color: var(--accent); font-weight: 600 }

.note, .source { margin: .25rem 0 .75rem; color: var(--soft) }
.source a { margin-left: .5rem; white-space: nowrap }
.url { display: block; color: var(--soft); font-size: .85rem }
.alert {
  padding: .7rem 1rem; border-left: 3px solid #dc2626; border-radius: 4px; white-space: pre-wrap;
  background: light-dark(#fdecec, #3a1d20);
}
.done { padding: .6rem 1rem; border-left: 3px solid #1f9d55; border-radius: 4px; background: light-dark(#e6f6ec, #17301f) }
.result .alert { font: .85rem/1.5 var(--mono) }
.card, .table, .pane, figure, main > .tiles > div { background: var(--surface); border: 1px solid var(--line); border-radius: 8px }
.card { padding: 1rem }
.card > h2:first-child { margin-top: 0 }
#progress .card { margin: 1rem 0 }
progress { width: 100%; accent-color: var(--accent) }
dt { color: var(--soft); font-size: .8rem }
dd { margin: 0 }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(6.5rem, 1fr)); gap: .75rem; margin: 1rem 0 }
main > .tiles > div { padding: .7rem .9rem }
.tiles dd { font-size: clamp(1rem, 4vw, 1.5rem); font-weight: 600 }
.facts { display: flex; flex-wrap: wrap; gap: .4rem 1.75rem; margin: 0; font-size: .9rem }

.table { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-size: .92rem }
th, td { padding: .5rem .9rem; text-align: left; vertical-align: top; overflow-wrap: normal }
th { color: var(--soft); font-size: .8rem; font-weight: 600; white-space: nowrap }
td { border-top: 1px solid var(--line); overflow: hidden }
td.wide { min-width: 11rem; overflow-wrap: anywhere }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.result td bdi { display: block; width: max-content; max-width: 28rem; overflow-wrap: anywhere }
.result .number bdi { margin-left: auto }
.cell { width: 28rem; max-width: 70vw }
.cell summary { cursor: pointer }
.result .cell bdi { display: inline }
.cell[open] summary bdi { display: none }
.cell pre { max-height: 60vh; overflow: auto; overflow-wrap: anywhere }
.fates { display: grid; gap: .6rem; margin: 0; padding: 0; list-style: none }
.fates li { padding-left: .75rem; border-left: 3px solid var(--tone) }
.fates code, a.fate { color: var(--soft) }
a.fate { text-decoration: underline dotted }
.found { margin: .75rem 0 0 }
.pager { display: flex; align-items: center; gap: .5rem; margin: 1rem 0 }
.pager span { margin-right: auto; color: var(--soft) }

.controls { display: flex; flex-wrap: wrap; align-items: end; gap: .6rem; margin: .75rem 0 1rem }
label { display: grid; gap: .2rem; min-width: 0; color: var(--soft); font-size: .8rem }
.grow { flex: 1 1 16rem }
.whole { flex: 1 1 100% }
input, select, textarea, button, .button {
  min-height: 2.4rem; padding: .4rem .7rem; border: 1px solid var(--edge); border-radius: 6px;
  background: var(--surface); color: var(--ink); font: inherit; font-size: .95rem;
}
input, select, textarea { width: 100% }
select { max-width: 15rem }
textarea { font-family: var(--mono); resize: vertical }
button, .button { padding-inline: 1rem; cursor: pointer; white-space: nowrap }
.primary { border-color: #1d5bc4; background: #1d5bc4; color: #fff }
button.plain { min-height: 1.5rem; padding: 0; border: 0; background: none; color: var(--accent); text-align: left; white-space: normal }
button.plain:hover { text-decoration: underline }

.good { --tone: #1f9d55 }
.bad { --tone: #dc2626 }
.neutral { --tone: #98a2b3 }
${Object.entries(ROLE_COLOURS)
  .map(([role, colour]) => `.role-${role} { --tone: ${colour} }`)
  .join('\n')}
.bar { display: block; width: 100%; height: .5rem; margin: .45rem 0; border-radius: 4px }
.bar rect { fill: var(--tone); stroke: var(--surface); vector-effect: non-scaling-stroke }
.legend { display: flex; flex-wrap: wrap; gap: .1rem 1rem; margin: 0; padding: 0; list-style: none; font-size: .85rem }
.legend li::before { content: ""; display: inline-block; width: .65em; height: .65em; margin-right: .15em; border-radius: 2px; background: var(--tone) }
.outcomes { flex-direction: column }
.outcomes small { font-size: inherit }
td:has(> .outcomes) { width: 60% }
.roles { margin-bottom: .7rem }
.roles li::before { margin-right: .4em }

pre { margin: 0; overflow: hidden; font: .83rem/1.55 var(--mono); white-space: pre-wrap; tab-size: 4 }
pre.prose { font: inherit }
.columns, .cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 21rem), 1fr)); gap: 1rem }
section > h2 { margin-top: 1rem }
.tokens { display: flex; flex-wrap: wrap; gap: .35rem }
.tokens bdi { padding: .1rem .35rem; border: 1px solid var(--line); border-radius: 4px; background: var(--page) }
.schema summary { padding: .25rem 0; color: var(--soft); cursor: pointer }
.schema code { margin-right: .4rem; color: var(--ink); font-weight: 600 }
.schema :is(p, ul) { margin: .4rem 0 .6rem 1.1rem; padding: 0; list-style: none; color: var(--soft); font-size: .9rem }

.areas { display: flex; gap: 1rem; align-items: start }
.pane { flex: 1; min-width: 0; max-height: calc(100vh - 2rem); margin: 0; padding: 0; overflow: auto }
div.pane { flex: 2.2 }
.picture { position: relative; background: #fff; color: #586374 }
.picture img { display: block; width: 100%; height: auto }
.picture svg { position: absolute; inset: 0; width: 100%; height: 100% }
.picture rect { fill: var(--tone); fill-opacity: .1; stroke: var(--tone); stroke-width: 1.5; vector-effect: non-scaling-stroke; cursor: pointer }
.picture .marked { fill-opacity: .2; stroke-width: 3 }
.pane li { padding: .55rem .8rem; overflow: hidden; border-bottom: 1px solid var(--line); font-size: .85rem; outline-offset: -2px; cursor: pointer }
.pane li.marked { background: color-mix(in srgb, var(--tone) 14%, transparent); box-shadow: inset 3px 0 var(--tone) }
.pane b { padding: .05rem .45rem; border-radius: 4px; background: var(--tone); color: #fff; font-size: .75rem }
.pane small { float: right }
.pane p { margin: .25rem 0 0 }
.template > a { display: block; overflow: hidden; border: 1px solid var(--line); border-radius: 4px }
.template h2 { margin: .75rem 0 .4rem; font-size: .95rem }
.template h2 code { color: var(--soft); font-weight: 400 }
.template .facts > :last-child { flex-basis: 100% }

.plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 28rem), 1fr)); gap: 1rem }
figure { margin: 0; padding: 1rem }
figcaption { font-weight: 600 }
figure .note { margin-bottom: 0; font-size: .85rem }
${PLOT_STYLE}

.beside { display: grid; grid-template-columns: minmax(0, 1fr) 20rem; gap: 1.25rem; align-items: start }
.beside > aside { order: 1 }
#results { outline: 0 }
.profile { position: relative }
.profile > summary { color: var(--ink) }
.profile > summary h2 { display: inline; font-size: .95rem }
.profile .skip:not(:focus) { clip-path: inset(50%) }
.profile button:not(.plain) { white-space: normal }
.keep { flex-wrap: nowrap }
.actions { display: flex; gap: 1.25rem }
.results { margin: 0; padding-block: 0; padding-left: 3.25rem }
.results li { padding: .75rem 0 }
.results li + li { border-top: 1px solid var(--line) }
.results li::marker { color: var(--soft) }
.results li > a { font-size: 1.05rem }
.results p { margin: .15rem 0; overflow: hidden }
button.plain, aside summary, .shelf { font-size: .88rem }
aside h3 { margin: 1.25rem 0 .25rem; font-size: .95rem }
aside summary { padding: .15rem 0; color: var(--accent); cursor: pointer }
.shelf { max-height: 18rem; overflow: auto; margin: 0; padding: 0; list-style: none }
.shelf li { display: flex; justify-content: space-between; align-items: baseline; gap: .75rem; padding: .15rem 0 }
.shelf form { flex: none; max-width: 40% }

@media (max-width: 45rem) {
  .beside { grid-template-columns: minmax(0, 1fr); gap: .5rem }
  .beside > aside { order: 0 }
  .profile { padding-block: .6rem }
  .tabs { gap: 0 1rem; font-size: .9rem }
  header .tabs { flex-basis: 100%; justify-content: space-between; gap: 0 .5rem; font-size: .85rem }
  header .tabs a { padding-top: .4rem }
  .table:has(.wide) :is(table, tbody) { display: block }
  .table:has(.wide) thead { display: none }
  tr:has(.wide) { display: flex; flex-wrap: wrap; gap: .2rem .9rem; padding: .6rem .8rem }
  tr:has(.wide) + tr { border-top: 1px solid var(--line) }
  tr:has(.wide) td { padding: 0; border: 0 }
  td.wide { flex: 1 1 100% }
  .wide ~ td:not(.wide) { font-size: .8rem }
  .wide ~ td:not(.wide)::before { content: attr(data-heading) " "; color: var(--soft) }
  .source a { display: block; margin: 0 }
  label { flex: 1 1 40% }
  input, select, textarea { max-width: none; font-size: 1rem }
  .areas { flex-direction: column; align-items: stretch }
  .pane, div.pane { flex: none; max-height: 46vh }
}
`;
