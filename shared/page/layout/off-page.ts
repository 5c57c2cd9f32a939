import { SPECK } from './sight.ts';

const FAR = -999;
const LENGTH = /^(-?[\d.]+)(px|r?em)?$/;

/** Whether CSS declarations move an element off the page or clip it to a speck, as is done for screen readers. */
export function movesOutOfSight(declarations: string): boolean {
  if (!/absolute|fixed/i.test(declarations)) return false;
  const values = new Map<string, string>();
  for (const declaration of declarations.toLowerCase().split(';')) {
    const [name = '', value = ''] = declaration.split(/[:!]/);
    values.set(name.trim(), value.trim());
  }
  const pixels = (name: string): number => {
    const [, number, unit = 'px'] = LENGTH.exec(values.get(name) ?? '') ?? [];
    return Number(number) * (unit === 'px' ? 1 : 16);
  };
  if (!/^(absolute|fixed)$/.test(values.get('position') ?? '')) return false;
  const isOff = (edge: string, size: string): boolean => pixels(edge) + (pixels(size) || 0) <= FAR;
  const isSpeck = pixels('width') <= SPECK && pixels('height') <= SPECK;
  const clips = /^(hidden|clip)$/.test(values.get('overflow') ?? '');
  return isOff('left', 'width') || isOff('top', 'height') || (isSpeck && clips);
}
