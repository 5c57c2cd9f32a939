/** The addresses of gates: login and consent pages to which a site sends its visitors, with the way back in a parameter. */

const WAY_BACK =
  /^(next|from|continue|dest(ination)?|goto|back|target|ref(err?er)?|service|state|wantsurl|done|session_?id|saml_?request|relaystate|(.*[-_])?(return|redirect|callback).*|ur[il])$/i;

function isWayBack(name: string, value: string): boolean {
  return WAY_BACK.test(name) || /^(\/|https?:)/.test(value);
}

/** The URL with the way back blanked, which is the same for every visitor that is sent there. */
export function gateOf(url: string): string {
  const [path, query] = url.split(/\?(.*)/s);
  const parameters = [...new URLSearchParams(query)];
  return [
    path,
    ...parameters.map(([name, value]) => (isWayBack(name, value) ? name : `${name}=${value}`)),
  ].join(' ');
}

export function hasWayBack(url: string): boolean {
  return [...new URL(url).searchParams].some(([name, value]) => isWayBack(name, value));
}

/** Whether a redirect only respells its URL: by its scheme, `www`, letter case or a closing slash. */
export function isSameAddress(url: string, target: string): boolean {
  const plain = (address: string): string => address.replace(/^https?:\/\/(www\.)?|\/+$/g, '').toLowerCase();
  return plain(url) === plain(target);
}
