import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Stack } from 'aws-cdk-lib';
import { Sitefold, type SitefoldProps } from '../../infra/sitefold.ts';
import { ACCOUNT, REGION } from './offline.ts';

// biome-ignore lint/suspicious/noExplicitAny: templates and AWS requests are read as they come
export type Json = any;

export const STACK_NAME = 'Sitefold';

export interface Assembly {
  folder: string;
  template: Json;
}

/** Without `folder`, nothing is bundled. */
export function synthesize(props: SitefoldProps, folder?: string): Assembly {
  const context = {
    'aws:cdk:enable-asset-metadata': true,
    ...(!folder && { 'aws:cdk:bundling-stacks': [] }),
  };
  const app = new App({ outdir: folder, context });
  new Sitefold(new Stack(app, STACK_NAME), 'Sitefold', props);
  const { directory } = app.synth();
  const template = JSON.parse(readFileSync(join(directory, `${STACK_NAME}.template.json`), 'utf8'));
  return { folder: directory, template };
}

/** A template with its intrinsic functions worked out, as CloudFormation would. */
export class ResolvedTemplate {
  /** What `Ref` gives where that is not the resource's name: a queue's URL. */
  readonly refs: Map<string, string> = new Map();
  readonly #template: Json;
  readonly #suffix = randomBytes(4).toString('hex');

  constructor(template: Json) {
    this.#template = template;
  }

  resources(type: string): { id: string; name: string; arn: string; metadata: Json; properties: Json }[] {
    return Object.entries<Json>(this.#template.Resources)
      .filter(([, { Type }]) => Type === type)
      .map(([id, { Properties, Metadata }]) => ({
        id,
        name: this.#nameOf(id),
        arn: this.#arnOf(id),
        metadata: Metadata,
        properties: this.#resolve(Properties),
      }));
  }

  outputs(): Record<string, string> {
    const outputs = Object.entries<Json>(this.#template.Outputs);
    return Object.fromEntries(outputs.map(([key, { Value }]) => [key, this.#resolve(Value)]));
  }

  #resolve(value: Json): Json {
    if (Array.isArray(value)) return value.map((item) => this.#resolve(item));
    if (typeof value !== 'object' || value === null) return value;
    if (value.Ref) return this.#ref(value.Ref);
    if (value['Fn::Join']) return this.#resolve(value['Fn::Join'][1]).join(value['Fn::Join'][0]);
    if (value['Fn::GetAtt']) {
      const [id, attribute] = value['Fn::GetAtt'];
      return attribute === 'Arn' ? this.#arnOf(id) : this.#nameOf(id);
    }
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.#resolve(item)]));
  }

  #ref(id: string): string {
    const pseudo = { 'AWS::Partition': 'aws', 'AWS::Region': REGION, 'AWS::AccountId': ACCOUNT }[id];
    return pseudo ?? this.refs.get(id) ?? this.#nameOf(id);
  }

  #nameOf(id: string): string {
    return `${id.toLowerCase().slice(0, 50)}-${this.#suffix}`;
  }

  #arnOf(id: string): string {
    const [, service = ''] = this.#template.Resources[id].Type.toLowerCase().split('::');
    const kind = { dynamodb: 'table/', lambda: 'function:' }[service as string] ?? '';
    return arnOf(service, kind + this.#nameOf(id));
  }
}

export function arnOf(service: string, resource: string): string {
  return service === 's3'
    ? `arn:aws:s3:::${resource}`
    : `arn:aws:${service}:${REGION}:${ACCOUNT}:${resource}`;
}
