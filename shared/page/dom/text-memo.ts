const ENTRY_CHARACTERS = 100;

/**
 * Remembers a function's results for texts that come from pages, up to about so many characters.
 * V8 keeps a page's whole markup for as long as any slice of it lives, so the key and the result are made from a copy.
 */
export function textMemo<T>(mostCharacters: number, compute: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  let characters = 0;
  return (text) => {
    const known = results.get(text);
    if (known !== undefined || results.has(text)) return known as T;
    characters += text.length + ENTRY_CHARACTERS;
    if (characters > mostCharacters) {
      results.clear();
      characters = text.length + ENTRY_CHARACTERS;
    }
    const copy = ` ${text}`.slice(1);
    const result = compute(copy);
    results.set(copy, result);
    return result;
  };
}
