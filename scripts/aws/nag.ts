/** Checks the stack, with every optional part, against cdk-nag's AWS Solutions rules. A finding fails the synthesis. */
import { App, Stack, Validations } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { Sitefold } from '../../infra/sitefold.ts';

const app = new App({ context: { 'aws:cdk:bundling-stacks': [] } });
new Sitefold(new Stack(app, 'Sitefold'), 'Sitefold', {
  alarmEmail: 'ops@example.org',
  readableBuckets: ['inputs'],
});
new Sitefold(new Stack(app, 'Adopting'), 'Sitefold', { bucket: 'earlier-bucket' });
Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
app.synth();
