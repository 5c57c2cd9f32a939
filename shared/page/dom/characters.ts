/** A page's strings come in so many inner forms that looking the method up on each would cost more than the work. */
export function codeAt(text: string, at: number): number {
  return String.prototype.charCodeAt.call(text, at);
}
