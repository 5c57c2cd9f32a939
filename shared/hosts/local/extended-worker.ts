/** An analysis thread that also runs the extractors of the file that it is given. */
import { workerData } from 'piscina';
import { analysePage } from '../../crawl/analysis/analysis.ts';
import type { Analysis, AnalysisTask } from '../../crawl/analysis/analysis-task.ts';
import { loadExtractors } from './local-extractors.ts';

const extractors = await loadExtractors(workerData);

export default (task: AnalysisTask): Promise<Analysis> => analysePage(task, extractors);
