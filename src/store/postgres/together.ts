/** Makes one `run` of all the calls that come before the process next waits for anything. */
export function together<Item, Result>(run: (items: Item[]) => Promise<Result>): (item: Item) => Promise<Result> {
  let next: { items: Item[]; result: Promise<Result> } | undefined;
  return (item) => {
    if (!next) {
      const items: Item[] = [];
      const result = new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve))).then(() => {
        next = undefined;
        return run(items);
      });
      next = { items, result };
    }
    next.items.push(item);
    return next.result;
  };
}
