export function formatNumber(value: number, decimals = 0): string {
  return value.toLocaleString('en-US', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

export function formatPercent(part: number, total: number): string {
  return `${formatNumber((100 * part) / total)}%`;
}

/** Prints the heading and header of a Markdown table, and returns a function that prints one row. */
export function startTable(title: string, ...columns: string[]): (...cells: string[]) => void {
  const printRow = (...cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);
  console.log(`\n### ${title}\n`);
  printRow(...columns);
  printRow(...columns.map(() => '---'));
  return printRow;
}
