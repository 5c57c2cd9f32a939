import type { TaskMessage } from '../../crawl/protocol/leased-task.ts';
import { runPublishMessage } from '../../crawl/protocol/publish-step.ts';
import { runPublishTask } from '../../publish/publish.ts';
import { type FolderPlatform, openFolder } from './folder-platform.ts';

export interface FolderTask {
  path: string;
  message: TaskMessage;
}

/** One task of publishing, from its lease to its commit. */
export function publishIn(folder: FolderPlatform, message: TaskMessage): Promise<void> {
  return runPublishMessage({ ...folder, publish: runPublishTask }, message);
}

/** A thread's entry. Nobody reads its queue, so the caller sends the tick. */
export default async function publishInThread({ path, message }: FolderTask): Promise<void> {
  using folder = openFolder(path);
  await publishIn(folder, message);
}
