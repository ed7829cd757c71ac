const QUANTITY = /^([-+]?(?:\d+(?:\.\d*)?|\.\d+))(?:([KMGTPE])i|([numkMGTPE])|[eE]([-+]?\d+))?$/;

/** Returns the value of a Kubernetes quantity such as `16Gi` or `500m`, or undefined if `quantity` is malformed. */
export function parseQuantity(quantity: string | number): number | undefined {
  if (typeof quantity === 'number') return quantity;
  const [, amount, binary, decimal, exponent = 0] = QUANTITY.exec(quantity.trim()) ?? [];
  if (amount === undefined) return undefined;
  if (binary) return Number(amount) * 1024 ** ('KMGTPE'.indexOf(binary) + 1);
  return Number(amount) * 10 ** (decimal ? 3 * ('num kMGTPE'.indexOf(decimal) - 3) : Number(exponent));
}
