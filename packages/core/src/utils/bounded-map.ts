/** Holds at least the `capacity` most recently set entries, and at most twice as many. Operations are O(1). */
export class BoundedMap<Value, Key = number> {
  readonly #capacity: number
  #currentGeneration = new Map<Key, Value>()
  #previousGeneration = new Map<Key, Value>()

  constructor(capacity: number) {
    this.#capacity = capacity
  }

  get(key: Key): Value | undefined {
    return this.#currentGeneration.get(key) ?? this.#previousGeneration.get(key)
  }

  /** Returns the previous value of `key`. */
  set(key: Key, value: Value): Value | undefined {
    const currentValue = this.#currentGeneration.get(key)
    if (currentValue === value) return currentValue
    const previousValue = currentValue ?? this.#previousGeneration.get(key)
    if (this.#currentGeneration.size >= this.#capacity) {
      this.#previousGeneration = this.#currentGeneration
      this.#currentGeneration = new Map()
    }
    this.#currentGeneration.set(key, value)
    return previousValue
  }
}
