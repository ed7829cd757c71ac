// `npm run bench [-- SECTION…]`. Needs Linux, two cores and wrk; see docs/performance.md.
import { cpus } from 'node:os';
import { benchmarkBudget } from './budget.ts';
import { benchmarkHub } from './hub.ts';
import { OTHER_CORE, SERVER_CORE, setCpuAffinity } from './measure.ts';
import { benchmarkAudit, benchmarkCheck } from './scan.ts';
import { benchmarkBodies, benchmarkGrowth, benchmarkPeers, benchmarkSoak, benchmarkStartup } from './webhook.ts';
import { benchmarkWrite } from './write.ts';

const DEFAULT_SECTIONS = {
  peers: benchmarkPeers,
  bodies: benchmarkBodies,
  start: benchmarkStartup,
  growth: benchmarkGrowth,
  write: benchmarkWrite,
  check: benchmarkCheck,
  audit: benchmarkAudit,
  hub: benchmarkHub,
  budget: benchmarkBudget,
};
const SECTIONS = new Map(Object.entries({ ...DEFAULT_SECTIONS, soak: benchmarkSoak }));

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(DEFAULT_SECTIONS);
const sections = names.map((name) => {
  const section = SECTIONS.get(name);
  if (!section) throw new Error(`unknown section "${name}"; expected one of ${[...SECTIONS.keys()].join(', ')}`);
  return section;
});

console.log(`${cpus()[0]?.model ?? ''}, Node ${process.version}`);
for (const section of sections) {
  setCpuAffinity(`${SERVER_CORE},${OTHER_CORE}`);
  await section();
}
