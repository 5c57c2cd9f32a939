/**
 * A site's first page is sure to be a miss. Where it is plainly a page that will be kept as it came, it goes to the
 * browser before it is parsed, and so is parsed and cooked once. The analysis after the render checks the guess.
 */
import { skimMarkup } from '../../browser/render/layout-markup.ts';
import { parseHtml } from '../../page/dom/dom.ts';
import { readMetadata } from '../../page/metadata/metadata.ts';
import { looksMissing } from '../../page/metadata/verdicts.ts';
import { pageStyles } from '../../templates/stylesheets.ts';
import type { Exchange } from '../../web/http/exchange.ts';
import { robotsDirectives } from '../../web/robots/directives.ts';
import type { SkimmedPage } from './analysis-task.ts';

/** A block page, a wall and the shell of a scripted site have less text. */
const LEAST_CHARACTERS = 2000;
/** A larger page may be past a limit that only its parse finds. */
const MOST_TAGS = 50_000;
/** Shadow trees and streamed segments are put in their places before a render. */
const IS_COMPOSED = / shadowroot(?:mode)?=| id="[^"\s]{0,20}S:0"/;

export function skimPage(exchange: Exchange, source: string): SkimmedPage | undefined {
  if (exchange.status !== 200 || IS_COMPOSED.test(source)) return undefined;
  const { html, head, characters, tags } = skimMarkup(source);
  if (characters < LEAST_CHARACTERS || tags > MOST_TAGS) return undefined;
  const dom = parseHtml(head);
  const { title, metas } = readMetadata(dom, exchange.url);
  if (robotsDirectives(exchange, metas).noindex || looksMissing({ title, text: '' }) !== 'no')
    return undefined;
  return { kind: 'skimmed', html, stylesheets: pageStyles(dom, exchange.url).urls };
}
