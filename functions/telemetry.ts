import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import { METRIC_NAMESPACE, type MetricName } from '../shared/storage/aws/resources.ts';

export const logger: Logger = new Logger();

const metrics = new Metrics({
  namespace: METRIC_NAMESPACE,
  defaultDimensions: { stack: process.env.SITEFOLD_STACK ?? '' },
});

/** Zero is not reported, so an idle stack pays for no metric. */
export function count(name: MetricName, value: number): void {
  if (value > 0) metrics.singleMetric().addMetric(name, MetricUnit.Count, value);
}
