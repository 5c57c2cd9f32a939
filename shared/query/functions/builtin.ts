import { toJson, type Value } from '../values/values.ts';

/** What a function knows of the place where it is called. */
export interface Call {
  /** The user's locale, or else the language of the page that the first argument came from. */
  locale(): string | undefined;
  /** Whether the first argument is written for programs, as a JSON value is. */
  isMachineText(): boolean;
  /** Whether its last two digits stand in an element of their own, as cents do that a stylesheet sets apart. */
  hasSplitDigits(): boolean;
  /** What the links in a column of HTML are relative to. */
  base(): string | undefined;
  /** Counts a text that the function could not read. */
  failed(text: string): void;
}

/** A function of the expression language. Its first argument is the value that it is called on. */
export interface Builtin {
  /** The fewest and the most further arguments. A property has none, and is read without a call. */
  arity: [least: number, most: number] | 'property';
  /** What the first further argument must be, when the plan states it. */
  takes?: 'selector' | 'pattern';
  /** Throws for further arguments that the plan states, and that cannot work. */
  check?(...args: (string | undefined)[]): void;
  /** Whether it needs an element or a JSON value, and whether it can give anything but text and numbers. */
  traverses?: boolean;
  givesNodes?: boolean;
  run(call: Call, subject: Value, ...args: Value[]): Value | undefined;
}

export type Arity = Builtin['arity'];

/** Null in, null out. On a list, it applies to each item. */
export function scalar(arity: Arity, apply: Builtin['run']): Builtin {
  const run = (call: Call, subject: Value, ...args: Value[]): Value => {
    if (Array.isArray(subject)) return subject.map((item) => run(call, item, ...args));
    return toJson(subject) === null || args.includes(null) ? null : (apply(call, subject, ...args) ?? null);
  };
  return { arity, run };
}
