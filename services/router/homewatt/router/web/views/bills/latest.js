/** The index of the latest whole bill, or else of the fullest: a file can end an hour into a cycle. */
export function latestOf(bills) {
  const fullest = Math.max(...bills.map(({ coverage_percent }) => coverage_percent));
  const latestWhole = bills.findLastIndex(({ partial }) => !partial);
  return latestWhole < 0 ? bills.findLastIndex(({ coverage_percent }) => coverage_percent === fullest) : latestWhole;
}
