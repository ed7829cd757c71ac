// Compares what the builds list in two versions of the files.
import { join, relative } from 'node:path';
import { quote } from '../../core/text.ts';
import type { Build } from '../../render/build-index.ts';
import type { Renderer } from '../../render/renderer.ts';

/** The listings of one version of the files, compared with those of `otherVersion`. */
export class Listings {
  readonly #errors = new Map<Build, string | undefined>();
  readonly #version: Renderer;
  readonly #otherVersion: Renderer | undefined;

  constructor(version: Renderer, otherVersion: Renderer | undefined) {
    this.#version = version;
    this.#otherVersion = otherVersion;
  }

  /**
   * Returns whether the file or build directory at `path` exists but is not applied: no build lists it, and one does in
   * the other version. A path that is listed in neither version may be applied by another tool.
   */
  isUnlisted(path: string): boolean {
    const [version, other] = [this.#version, this.#otherVersion];
    if (!other || path === '' || version.builds.listIncluders(path).length > 0) return false;
    return other.builds.listIncluders(translatePath(path, version, other)).some(({ directory }) => {
      const build = version.builds.findByDirectory(translatePath(directory, other, version));
      return build !== undefined && this.getBuildError(build) === undefined;
    });
  }

  /** Returns why the output of `build` is unknown. An absent entry that both versions list is ignored. */
  getBuildError(build: Build): string | undefined {
    return this.#errors.getOrInsertComputed(build, () => {
      const other = this.#otherVersion;
      const otherBuild = other?.builds.findByDirectory(translatePath(build.directory, this.#version, other));
      const sharedEntries = new Set(otherBuild?.absentEntries.map(({ text }) => text));
      const entry = build.absentEntries.find(({ text, isRemote }) => !sharedEntries.has(text) && (other ?? !isRemote));
      if (!entry) return undefined;
      // The URL is not printed, since it may contain a password.
      return entry.isRemote
        ? `${entry.key}[${entry.index}] is a URL that the other version does not have, and it is not fetched`
        : `it lists ${quote(entry.text)}, which does not exist`;
    });
  }
}

/** Returns the path in `to` that corresponds to `path` in `from`, relative to the first root of each. */
function translatePath(path: string, from: Renderer, to: Renderer): string {
  return join(to.files.roots[0] ?? '', relative(from.files.roots[0] ?? '', path));
}
