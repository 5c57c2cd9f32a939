import type { IncomingMessage } from 'node:http';
import { arnOf, type Json } from './template.ts';

export type Right = [action: string, resource: string];

/** One request to AWS. */
export interface Call {
  accessKey: string;
  service: string;
  operation: string;
  url: URL;
  body: Buffer;
  /** The body, for the services that speak JSON. */
  input: Json;
  /** What IAM would ask of the caller. */
  needs: Right[];
}

export interface Reply {
  status: number;
  headers?: Record<string, string | string[] | undefined>;
  body: string | Buffer;
}

export function jsonReply(value: unknown, status = 200): Reply {
  return { status, headers: { 'content-type': 'application/x-amz-json-1.0' }, body: JSON.stringify(value) };
}

export function errorReply({ service }: Call, status: number, code: string, message: string): Reply {
  if (service === 's3')
    return { status, body: `<Error><Code>${code}</Code><Message>${message}</Message></Error>` };
  const reply = jsonReply({ __type: code, message }, status);
  return { ...reply, headers: { ...reply.headers, 'x-amzn-errortype': code } };
}

export function readCall(request: IncomingMessage, body: Buffer): Call {
  const url = new URL(request.url ?? '', 'http://gateway');
  const credential =
    url.searchParams.get('X-Amz-Credential') ??
    /Credential=([^,]+)/.exec(request.headers.authorization ?? '')?.[1];
  const [accessKey = '', , , service = ''] = credential?.split('/') ?? [];
  const call = { accessKey, service, url, body, input: undefined };
  if (service === 's3') return { ...call, ...s3Call(request.method ?? '', url, body) };
  if (service === 'lambda') {
    const needs: Right[] = [
      ['lambda:InvokeFunction', arnOf(service, `function:${url.pathname.split('/')[3]}`)],
    ];
    return { ...call, operation: 'Invoke', needs };
  }
  const operation = String(request.headers['x-amz-target']).split('.')[1] ?? '';
  const input = operation ? JSON.parse(body.toString()) : {};
  const action = `${service}:${operation.replace(/Batch$/, '')}`;
  const needs = resourcesOf(service, input).map((resource): Right => [action, arnOf(service, resource)]);
  return { ...call, operation, input, needs };
}

function resourcesOf(service: string, input: Json): string[] {
  if (service === 'dynamodb') return [`table/${input.TableName}`];
  if (service === 'sqs') return [input.QueueName ?? input.QueueUrl.split('/').at(-1)];
  // The fake Athena starts each execution's ID with its workgroup.
  if (service === 'athena') return [`workgroup/${input.WorkGroup ?? input.QueryExecutionId.split(':')[0]}`];
  if (service !== 'glue') return ['*'];
  const table = input.TableName ?? input.TableInput?.Name ?? '*';
  return ['catalog', `database/${input.DatabaseName}`, `table/${input.DatabaseName}/${table}`];
}

function s3Call(method: string, url: URL, body: Buffer): Pick<Call, 'operation' | 'needs'> {
  const path = decodeURIComponent(url.pathname).slice(1);
  const [bucket = '', key] = path.split('/');
  const has = (name: string): boolean => url.searchParams.has(name);
  const call = (operation: string, ...paths: string[]): Pick<Call, 'operation' | 'needs'> => ({
    operation,
    needs: paths.map((resource) => [`s3:${operation}`, arnOf('s3', resource)]),
  });
  if (has('delete')) {
    const keys = [...body.toString().matchAll(/<Key>(.*?)<\/Key>/g)];
    return call('DeleteObject', ...keys.map(([, deleted]) => `${bucket}/${deleted}`));
  }
  if (has('notification')) return call(`${method === 'PUT' ? 'Put' : 'Get'}BucketNotification`, bucket);
  if (!key) return call(has('list-type') ? 'ListBucket' : `${method}Bucket`, bucket);
  if (method === 'DELETE') return call(has('uploadId') ? 'AbortMultipartUpload' : 'DeleteObject', path);
  if (method === 'PUT' || method === 'POST') return call('PutObject', path);
  return call(has('versionId') ? 'GetObjectVersion' : 'GetObject', path);
}
