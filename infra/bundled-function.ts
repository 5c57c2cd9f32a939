import { AssetHashType, DockerImage, RemovalPolicy, Stack, Validations } from 'aws-cdk-lib';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import {
  Architecture,
  Code,
  type FunctionOptions,
  Function as LambdaFunction,
  Runtime,
} from 'aws-cdk-lib/aws-lambda';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import { type BundleName, bundleFunction, ROOT } from './bundle.ts';

/** A function with its log group, and a role that starts with no right but to write there. */
export function bundledFunction(
  parent: Construct,
  name: BundleName,
  { extensions, ...options }: FunctionOptions & { extensions?: string },
): LambdaFunction {
  const scope = new Construct(parent, name);
  const logGroup = new LogGroup(scope, 'Logs', {
    retention: RetentionDays.ONE_MONTH,
    removalPolicy: RemovalPolicy.DESTROY,
  });
  const role = new Role(scope, 'Role', { assumedBy: new ServicePrincipal('lambda.amazonaws.com') });
  role.addToPolicy(
    new PolicyStatement({
      actions: ['logs:CreateLogStream', 'logs:PutLogEvents'],
      resources: [logGroup.logGroupArn],
    }),
  );
  Validations.of(role).acknowledge({
    id: 'AwsSolutions-IAM5',
    reason:
      'The only wildcards are for the objects under one folder, the tables of one database, and whether a queue exists.',
  });
  Validations.of(scope).acknowledge({
    id: 'AwsSolutions-L1',
    reason: 'Sitefold is built and tested on Node 24, which Lambda supports until April 2028.',
  });
  return new LambdaFunction(scope, 'Function', {
    ...options,
    runtime: Runtime.NODEJS_24_X,
    architecture: Architecture.X86_64,
    handler: 'index.handler',
    code: codeOf(name, extensions),
    role,
    logGroup,
    environment: {
      POWERTOOLS_SERVICE_NAME: name,
      SITEFOLD_STACK: Stack.of(scope).stackName,
      // Name look-ups may take half of these threads. With the default four, two slow names would hold up all others.
      UV_THREADPOOL_SIZE: '64',
      ...options.environment,
    },
  });
}

/** As an asset's bundling step, this is skipped by the commands that need no code, such as `cdk destroy`. */
function codeOf(name: BundleName, extensions: string | undefined): Code {
  return Code.fromAsset(ROOT, {
    assetHashType: AssetHashType.OUTPUT,
    bundling: {
      // Neither is ever run. CDK demands an image, and tells assets apart by their command.
      image: DockerImage.fromRegistry('scratch'),
      command: [name, extensions ?? ''],
      local: {
        tryBundle: (folder) => {
          bundleFunction(name, folder, extensions);
          return true;
        },
      },
    },
  });
}
