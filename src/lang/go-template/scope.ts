/** The variables in scope at a position in a template, with their values. Every operation takes constant time. */
export class VariableScope<T> {
  readonly #values = new Map<string, T[]>();
  readonly #declaredNames: string[] = [];

  get(name: string): T | undefined {
    return this.#values.get(name)?.at(-1);
  }

  declare(name: string, value: T): void {
    const values = this.#values.get(name) ?? [];
    values.push(value);
    this.#values.set(name, values);
    this.#declaredNames.push(name);
  }

  /** Runs `callback`, then removes the variables that it declared. */
  runInScope<R>(callback: () => R): R {
    const count = this.#declaredNames.length;
    const result = callback();
    for (const name of this.#declaredNames.splice(count)) this.#values.get(name)?.pop();
    return result;
  }
}
