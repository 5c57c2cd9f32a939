import type { Right } from './calls.ts';
import type { Json, ResolvedTemplate } from './template.ts';

/** Tells whether the template's policies give a role a right. It refuses to guess at more than plain grants. */
export function rightsOf(template: ResolvedTemplate, roleArn: string): (right: Right) => boolean {
  const role = template.resources('AWS::IAM::Role').find(({ arn }) => arn === roleArn);
  const statements: Json[] = template
    .resources('AWS::IAM::Policy')
    .filter(({ properties }) => properties.Roles.includes(role?.name))
    .flatMap(({ properties }) => properties.PolicyDocument.Statement);
  const grants = statements.map(({ Effect, Action, Resource, ...rest }) => {
    if (Effect !== 'Allow' || Object.keys(rest).length > 0)
      throw new Error('A statement is not a plain grant.');
    return { actions: patternOf(Action), resources: patternOf(Resource) };
  });
  return ([action, resource]) =>
    grants.some(({ actions, resources }) => actions.test(action) && resources.test(resource));
}

function patternOf(globs: string | string[]): RegExp {
  const sources = [globs].flat().map((glob) => glob.split('*').map(RegExp.escape).join('.*'));
  return new RegExp(`^(${sources.join('|')})$`, 's');
}
