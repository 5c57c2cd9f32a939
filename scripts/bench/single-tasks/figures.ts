/** How long a made-up store takes to answer any request. */
export const READ_MS = 20;

/** Prints what the work says it did, with its time and the process's peak memory. */
export async function timed(work: () => Promise<string>): Promise<void> {
  const [began, before] = [performance.now(), process.cpuUsage()];
  const done = await work();
  const { user, system } = process.cpuUsage(before);
  const seconds = (ms: number): string => `${(ms / 1000).toFixed(0)} s`;
  console.log(
    `${done}: ${seconds(performance.now() - began)}, ${seconds((user + system) / 1000)} of CPU; peak ${peak()}`,
  );
}

export function megabytes(bytes: number): string {
  return `${Math.round(bytes / 2 ** 20)} MB`;
}

export function peak(): string {
  return megabytes(process.resourceUsage().maxRSS * 1024);
}
