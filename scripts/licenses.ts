import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

/** Returns the license text of each bundled package. All of the licenses require redistribution with the code. */
export function collectLicenses({ inputs }: Metafile): string {
  const packageDirectories = Object.keys(inputs).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  return [...new Set(packageDirectories)]
    .sort()
    .map(readLicense)
    .join(`\n\n${'-'.repeat(80)}\n\n`);
}

function readLicense(directory: string): string {
  const readPackageFile = (file: string): string => readFileSync(join(directory, file), 'utf8').trim();
  const { name, version, license } = JSON.parse(readPackageFile('package.json')) as Record<
    'name' | 'version' | 'license',
    string
  >;
  const licenseFiles = readdirSync(directory).filter((file) => /^(?:licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...licenseFiles.map(readPackageFile)].join('\n\n');
}
