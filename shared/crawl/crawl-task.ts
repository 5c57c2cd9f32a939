import { importArchives } from './import/import-step.ts';
import { runLeasedTask, type TaskMessage } from './protocol/leased-task.ts';
import { mergeReports } from './protocol/merge-step.ts';
import type { CrawlPlatform } from './protocol/platform.ts';
import { takeTurn } from './turn.ts';

export function runCrawlMessage(platform: CrawlPlatform, message: TaskMessage): Promise<void> {
  return runLeasedTask(platform, message, (task) => {
    const { step } = task.plan;
    if (step.kind === 'merge') return mergeReports(task, step.reports);
    if (step.kind === 'import') return importArchives(task, step.tasks[task.index] ?? []);
    const allowance = step.kind === 'round' && step.tasks[task.index];
    if (!allowance) throw new Error(`A ${step.kind} step has no crawl task ${task.index}.`);
    return takeTurn(task, allowance);
  });
}
