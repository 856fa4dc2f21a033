/** Some state that changes only through a pure decision, made while nobody else can change it. */
export interface Collection<State> {
  /** The same object while nothing has changed, so never modify it. */
  read(): Promise<State>;
  /** Keeps `state`, if `decide` returns one, before it resolves to `result`. `now` is the store's clock. */
  update<Result>(decide: (state: State, now: number) => { state?: State; result: Result }): Promise<Result>;
}
