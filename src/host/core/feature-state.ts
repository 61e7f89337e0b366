/** A pane, worktree, project or client. It holds what features keep about it, so that this ends when it does. */
export interface StateOwner {
  readonly featureState: Map<symbol, unknown>;
}

/**
 * Declares state that a feature keeps for each owner of one kind. Returns the function that gets an owner's state,
 * which is created on first use:
 *
 *     const queueOf = stateFor((project: Project) => new PromptQueue(project));
 */
export function stateFor<Owner extends StateOwner, State>(create: (owner: Owner) => State): (owner: Owner) => State {
  const key = Symbol();
  return (owner) => {
    if (!owner.featureState.has(key)) owner.featureState.set(key, create(owner));
    return owner.featureState.get(key) as State;
  };
}
