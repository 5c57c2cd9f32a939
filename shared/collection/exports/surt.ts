/** The key under which pywb looks a URL up, as SQL, so that DuckDB can sort an index of any size by it. */

type Rule = [pattern: string, replacement: string, flags?: 'g'];

function rewritten(text: string, rules: Rule[]): string {
  return rules.reduce(
    (sql, [pattern, replacement, flags = '']) =>
      `regexp_replace(${sql}, '${pattern}', '${replacement}', '${flags}')`,
    text,
  );
}

const LONE_PERCENT: Rule = ['%([^0-9a-f]|[0-9a-f][^0-9a-f]|[0-9a-f]?$)', '%25\\1', 'g'];

/** One layer of escapes is undone for printable ASCII, but for the space, `#` and `%`. An escaped escape is one layer. */
function unescaped(text: string): string {
  return `lower(url_decode(${rewritten(text, [
    LONE_PERCENT,
    LONE_PERCENT,
    ['%(?:25)+([0-9a-f]{2})', '%\\1', 'g'],
    ['%([^2-7]|20|23|25|7f)', '%25\\1', 'g'],
  ])}))`;
}

function part(pattern: string): string {
  return unescaped(unescaped(`lower(regexp_extract(url, '${pattern}', 1))`));
}

const HOST = rewritten(String.raw`regexp_extract(url, '^https?://(\[.*?\]|[^/:]+)', 1)`, [
  [String.raw`^www\d*\.|[\[\]]|\.+$`, '', 'g'],
]);
const PORT = String.raw`regexp_extract(url, '^https?://[^/]*?(:\d+)?/', 1)`;

const PATH = rewritten(part('^https?://[^/]*([^?#]*)'), [
  [String.raw`/\.(/|$)`, '/', 'g'],
  [String.raw`/[^/]*/\.\.(/|$)`, '/', 'g'],
  ['/+', '/', 'g'],
  // ASP.NET's session with no cookie.
  [String.raw`/\((?:(?:[a-z]\([0-9a-z]{24}\))+|[0-9a-z]{24})\)/([^?]+\.aspx)`, '/\\1'],
  ['(.)/$', '\\1'],
]);

/** As in pywb, a name may be the end of a longer one, and the `&` before it stays. */
const SESSIONS = [
  'jsessionid=[0-9a-z]{32}',
  'phpsessid=[0-9a-z]{32}',
  'sid=[0-9a-z]{32}',
  'aspsessionid[a-z]{8}=[a-z]{24}',
  'cfid=[^&]+&cftoken=[^&]+',
];
const SEARCH = rewritten(
  part(String.raw`^[^?#]*\?([^#]*)`),
  SESSIONS.map((session) => [`^(.*)${session}(?:&|$)`, '\\1']),
);
/** By name and then by value: a control character in the place of the first `=` sorts before all else. */
const PARAMETERS = `list_sort(list_transform(string_split(${SEARCH}, '&'), lambda p: regexp_replace(p, '=', chr(1))))`;
const QUERY = `nullif(replace(array_to_string(${PARAMETERS}, '&'), chr(1), '='), '')`;

export const SURT_KEY = `concat(array_to_string(list_reverse(string_split(${HOST}, '.')), ','), ${PORT}, ')', ${PATH}, '?' || ${QUERY})`;
