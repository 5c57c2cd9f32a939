import { Token, Tokenizer } from 'parse5';

const TEXT = /[^<&\0\r]*/y;
const RAW_TEXT = /[^<\0\r]*/y;
const QUOTED_VALUE = /[^"&\0\r]*/y;
/** A tag with nothing to repair, decode or put in lower case, as nearly all are. */
const PLAIN_TAG = /<\/?[a-z][a-z\d-]*(?: [a-z][a-z\d:-]*="[^"&\0\r]*"){0,16} ?\/?>/y;

const LESS_THAN = 0x3c;
const SOLIDUS = 0x2f;
const SPACE = 0x20;

/**
 * parse5's tokenizer takes one character at a time, and makes two tokens of each word and its space. This one takes
 * runs of text and whole plain tags at once, and leaves all else to it. It needs the input in one piece, and keeps no
 * source locations. It builds on protected members, which is why package.json pins parse5's version.
 */
export class RunTokenizer extends Tokenizer {
  protected override _stateData(code: number): void {
    if (code === LESS_THAN && this.takePlainTag()) return;
    super._stateData(code);
    // Leading white space stays a token of its own, since the tree builder treats it differently.
    if (code > SPACE && code !== LESS_THAN && code !== 0x26) this.takeRun(TEXT);
  }

  protected override _stateScriptData(code: number): void {
    super._stateScriptData(code);
    if (code > SPACE && code !== LESS_THAN) this.takeRun(RAW_TEXT);
  }

  protected override _stateRawtext(code: number): void {
    super._stateRawtext(code);
    if (code > SPACE && code !== LESS_THAN) this.takeRun(RAW_TEXT);
  }

  protected override _stateAttributeValueDoubleQuoted(code: number): void {
    super._stateAttributeValueDoubleQuoted(code);
    if (code > SPACE && code !== 0x22 && code !== 0x26) this.takeRun(QUOTED_VALUE);
  }

  private takeRun(run: RegExp): void {
    run.lastIndex = this.preprocessor.pos + 1;
    run.test(this.preprocessor.html);
    this.runEnd = run.lastIndex;
    this.preprocessor.pos = run.lastIndex - 1;
  }

  private takePlainTag(): boolean {
    const { html, pos } = this.preprocessor;
    PLAIN_TAG.lastIndex = pos;
    if (!PLAIN_TAG.test(html)) return false;
    const close = PLAIN_TAG.lastIndex - 1;
    const isEndTag = html.charCodeAt(pos + 1) === SOLIDUS;
    if (isEndTag) this._createEndTagToken();
    else this._createStartTagToken();
    const tag = this.currentToken as Token.TagToken;
    tag.selfClosing = html.charCodeAt(close - 1) === SOLIDUS;
    const end = tag.selfClosing ? close - 1 : close;
    const start = pos + (isEndTag ? 2 : 1);
    let at = start;
    while (at < end && html.charCodeAt(at) !== SPACE) at++;
    tag.tagName = html.slice(start, at);
    while (at + 1 < end) {
      const equals = html.indexOf('=', at);
      const name = html.slice(at + 1, equals);
      at = html.indexOf('"', equals + 2) + 1;
      if (Token.getTokenAttr(tag, name) === null)
        tag.attrs.push({ name, value: html.slice(equals + 2, at - 1) });
    }
    this.preprocessor.pos = close;
    this.emitCurrentTagToken();
    return true;
  }
}
