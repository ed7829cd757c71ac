import { ocmPack } from '../../../src/packs/ocm/index.ts';
import { createPackTester, type PackTestResult } from '../../support/pack-tester.ts';

export const runPack = createPackTester(ocmPack.create());

export const isAllowed = ({ findings }: Pick<PackTestResult, 'findings'>) =>
  findings.every(({ severity }) => severity !== 'deny');
