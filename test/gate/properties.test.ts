import fc from 'fast-check';
import { expect, test } from 'vitest';
import { massDeletes } from '../../pipeline/gate/floor.ts';
import { ownText, sharedPassages, textFate } from '../../pipeline/gate/own-text.ts';
import { check } from '../support/property.ts';
import { random } from '../support/text.ts';

const host = fc.tuple(fc.nat(60), fc.nat(200)).map(([lost, kept]) => ({ lost, asked: lost + kept }));
const total = (hosts, name) => hosts.reduce((sum, host) => sum + host[name], 0);

test('what the gate lets through is under the floor, on each host and over all of them', () => {
  const property = fc.property(fc.array(host, { maxLength: 12 }), (hosts) => {
    const { alone, together } = massDeletes(hosts);
    const others = hosts.filter((host) => !alone.includes(host));
    const passed = others.filter((host) => !together.includes(host));
    const isUnder = (lost, asked) => lost < 20 || lost <= asked / 5;
    for (const { lost, asked } of passed) expect(isUnder(lost, asked)).toBe(true);
    expect(isUnder(total(passed, 'lost'), total(others, 'asked'))).toBe(true);
    if (total(hosts, 'lost') < 20) expect(passed).toEqual(hosts);
  });
  check(property);
});

function words(seed, count) {
  const next = random(seed);
  return Array.from({ length: count }, () => Math.floor(next() * 5000));
}

/** The fate of each of thirty pages, whose words before and after are given by their numbers. */
function fates(before, after) {
  const [was, is] = [before, after].map((write) => {
    const texts = Array.from({ length: 30 }, (_, at) => Int32Array.from(write(at)));
    const shared = sharedPassages(texts);
    return texts.map((text) => ownText(text, [shared]));
  });
  return [...new Set(was.map((text, at) => textFate(text, is[at])))];
}

const sizes = fc.record({
  own: fc.integer({ min: 60, max: 600 }),
  common: fc.integer({ min: 30, max: 600 }),
  title: fc.nat(12),
});

test('one text under titles of their own displaces the pages, however long it is', () => {
  const property = fc.property(sizes, ({ own, common, title }) => {
    const notice = (at) => [...words(`title ${at}`, title), ...words('notice', common)];
    expect(fates((at) => words(at, own), notice)).toEqual(['displaced']);
  });
  check(property, 20);
});

test('pages lose nothing by a common text that is added or taken away, or by new words of their own', () => {
  const property = fc.property(sizes, ({ own, common }) => {
    const plain = (at) => words(at, own);
    const framed = (at) => [...words('frame', common), ...plain(at)];
    expect(['kept', 'diluted']).toEqual(expect.arrayContaining(fates(plain, framed)));
    expect(['kept', 'rewritten']).toEqual(expect.arrayContaining(fates(framed, plain)));
    expect(fates(framed, (at) => [...words('frame', common), ...words(`new ${at}`, own)])).toEqual(['rewritten']);
  });
  check(property, 20);
});
