// The published types stop at version 3, which had no `maxPrescanBytes`.
declare module 'html-encoding-sniffer' {
  export default function sniffEncoding(
    bytes: Uint8Array,
    options: { maxPrescanBytes: number; defaultEncoding: string },
  ): string;
}
