/** What is left of `--max-pages`. Asynchronous, because a cluster keeps the count in its database. */
export interface Budget {
  take(): Promise<boolean>;
  giveBack(): Promise<void>;
  isSpent(): Promise<boolean>;
}

export function localBudget(maxPages: number): Budget {
  let left = maxPages || Number.POSITIVE_INFINITY;
  return {
    take: async () => left > 0 && left-- > 0,
    giveBack: async () => {
      left++;
    },
    isSpent: async () => left <= 0,
  };
}
