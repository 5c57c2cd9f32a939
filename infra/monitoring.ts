import { Duration, Stack } from 'aws-cdk-lib';
import {
  Alarm,
  AlarmStatusWidget,
  ComparisonOperator,
  Dashboard,
  GraphWidget,
  type IMetric,
  LogQueryWidget,
  MathExpression,
  Metric,
  TreatMissingData,
} from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Construct } from 'constructs';
import { METRIC_NAMESPACE, type MetricName } from '../shared/storage/aws/resources.ts';
import type { FunctionName } from './bundle.ts';
import type { WorkQueue } from './work-queue.ts';

interface MonitoringProps {
  functions: Record<FunctionName, LambdaFunction>;
  queues: WorkQueue[];
  alarmEmail?: string;
}

interface AlarmSpec {
  says: string;
  /** In the runbook. */
  entry: string;
  periods?: number;
  threshold?: number;
}

/** The functions that queues feed. */
const WORKERS: FunctionName[] = ['start', 'crawl', 'publish', 'query', 'tick'];

/** The dashboard and the alarms. Each alarm names its entry in the runbook. */
export class Monitoring extends Construct {
  readonly alarms: Alarm[];
  /** Dashboards of all regions share one list of names. */
  readonly dashboardName: string = `${Stack.of(this).stackName}-${Stack.of(this).region}`;

  constructor(scope: Construct, id: string, props: MonitoringProps) {
    super(scope, id);
    const { functions, queues, alarmEmail } = props;
    this.alarms = [
      ...queues.map(({ node, deadLetters }) =>
        this.#alarm(`${node.id}DeadLetters`, deadLetters.metricApproximateNumberOfMessagesVisible(), {
          says: `A message of the ${node.id.toLowerCase()} queue failed five times`,
          entry: 'dead-letters',
        }),
      ),
      this.#alarm('StalledCrawl', this.#metric('StalledCrawls', 'tick', 'Maximum'), {
        says: 'A crawl has had no task running for half an hour, or one of its tasks keeps dying',
        entry: 'stalled-crawl',
      }),
      this.#alarm('FailingTick', functions.tick.metricErrors(), {
        says: 'The scheduled tick keeps failing, so lost work is not sent again',
        entry: 'failing-tick',
        periods: 3,
      }),
      this.#alarm('TaskErrors', this.#taskErrors(), {
        says: 'Tasks or dropped files have failed three times in five minutes',
        entry: 'task-errors',
        threshold: 2,
      }),
      this.#alarm('BrowserFailures', this.#metric('BrowserFailures', 'render'), {
        says: 'Chromium did not start, so pages get the dom layout and their scripts do not run',
        entry: 'chromium-does-not-start',
      }),
    ];
    if (alarmEmail) this.#notify(alarmEmail);
    this.#dashboard(props);
  }

  #alarm(id: string, metric: Metric | MathExpression, about: AlarmSpec): Alarm {
    return metric.createAlarm(this, id, {
      alarmName: this.#alarmName(id),
      alarmDescription: `${about.says}. See docs/runbook.md#${about.entry} in Sitefold.`,
      threshold: about.threshold ?? 0,
      comparisonOperator: ComparisonOperator.GREATER_THAN_THRESHOLD,
      evaluationPeriods: about.periods ?? 1,
      treatMissingData: TreatMissingData.NOT_BREACHING,
    });
  }

  #taskErrors(): MathExpression {
    return new MathExpression({
      expression: WORKERS.map((name) => `FILL(${name}_errors, 0)`).join(' + '),
      usingMetrics: Object.fromEntries(
        WORKERS.map((name) => [`${name}_errors`, this.#metric('TaskErrors', name)]),
      ),
      period: Duration.minutes(5),
    });
  }

  #alarmName(id: string): string {
    return `${Stack.of(this).stackName}-${id}`;
  }

  #notify(email: string): void {
    const topic = new Topic(this, 'Topic', { enforceSSL: true });
    topic.addSubscription(new EmailSubscription(email));
    // The policy that enforces TLS replaces the default one, which is what would have let alarms in.
    topic.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal('cloudwatch.amazonaws.com')],
        actions: ['sns:Publish'],
        resources: [topic.topicArn],
        conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(this).account } },
      }),
    );
    for (const alarm of this.alarms) alarm.addAlarmAction(new SnsAction(topic));
  }

  #dashboard({ functions, queues }: MonitoringProps): void {
    const graph = (title: string, left: IMetric[]): GraphWidget => new GraphWidget({ title, left, width: 8 });
    const all = Object.entries(functions) as [FunctionName, LambdaFunction][];
    const waiting = queues.map(({ node, queue }) =>
      queue.metricApproximateNumberOfMessagesVisible({ label: node.id }),
    );
    const errors = new LogQueryWidget({
      title: 'Latest errors and warnings',
      logGroupNames: all.map(([, { logGroup }]) => logGroup.logGroupName),
      queryLines: [
        'fields @timestamp, service, crawl, message, error.message',
        'filter level in ["ERROR", "WARN"]',
        'sort @timestamp desc',
        'limit 50',
      ],
      width: 24,
    });
    // By name, since moto cannot deploy a template that asks for an alarm's ARN.
    const alarms = this.alarms.map(({ node }) =>
      Alarm.fromAlarmName(this, `${node.id}ByName`, this.#alarmName(node.id)),
    );
    new Dashboard(this, 'Dashboard', {
      dashboardName: this.dashboardName,
      widgets: [
        [new AlarmStatusWidget({ title: 'Alarms', alarms, width: 24 })],
        [
          graph('Progress', [this.#metric('Urls', 'crawl'), this.#metric('Documents', 'crawl')]),
          graph(
            'Invocations',
            all.map(([label, lambda]) => lambda.metricInvocations({ label })),
          ),
          graph('Waiting messages', waiting),
        ],
        [
          graph(
            'Failed tasks',
            WORKERS.map((name) => this.#metric('TaskErrors', name)),
          ),
          graph(
            'Throttles',
            all.map(([label, lambda]) => lambda.metricThrottles({ label })),
          ),
          graph('Refused files', [
            this.#metric('RefusedDrops', 'start'),
            this.#metric('RefusedDrops', 'query'),
          ]),
        ],
        [errors],
      ],
    });
  }

  #metric(metricName: MetricName, service: FunctionName, statistic = 'Sum'): Metric {
    const dimensionsMap = { service, stack: Stack.of(this).stackName };
    return new Metric({
      namespace: METRIC_NAMESPACE,
      metricName,
      dimensionsMap,
      statistic,
      period: Duration.minutes(5),
    });
  }
}
