import { useCallback, useEffect, useEffectEvent, useState, useSyncExternalStore } from "react";

import { asRefusal, type Refusal } from "./server";

export function go(path: string): void {
  location.hash = path;
}

function onHashChange(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export function useRoute(): string {
  return useSyncExternalStore(onHashChange, () => location.hash.slice(1) || "/");
}

export function useTitle(title: string | undefined): void {
  useEffect(() => {
    document.title = title ? `${title} · Mutineer` : "Mutineer";
  }, [title]);
}

export interface Loaded<T> {
  value?: T;
  refusal?: Refusal;
  reload: () => void;
}

/** Loads once, and again every so many seconds while the page is seen. */
export function useLoad<T>(load: () => Promise<T>, everySeconds?: number): Loaded<T> {
  const [loaded, setLoaded] = useState<Omit<Loaded<T>, "reload">>({});
  const [round, setRound] = useState(0);
  const reload = useCallback(() => setRound((last) => last + 1), []);
  const fetch = useEffectEvent(load);
  useEffect(() => {
    let isWanted = true;
    fetch().then(
      (value) => isWanted && setLoaded({ value }),
      (error: unknown) => isWanted && setLoaded((last) => ({ ...last, refusal: asRefusal(error) })),
    );
    return () => void (isWanted = false);
  }, [round]);
  useEffect(() => {
    if (everySeconds === undefined) return;
    const timer = setInterval(() => document.hidden || reload(), everySeconds * 1000);
    return () => clearInterval(timer);
  }, [everySeconds, reload]);
  return { ...loaded, reload };
}

export interface Action {
  isBusy: boolean;
  refusal?: Refusal;
  run: (work: () => Promise<unknown>) => void;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ isBusy: false });
  const run = (work: () => Promise<unknown>) => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    work().then(
      () => setState({ isBusy: false }),
      (error: unknown) => setState({ isBusy: false, refusal: asRefusal(error) }),
    );
  };
  return { ...state, run };
}

/** State that survives a reload. */
export function useKept<T>(key: string, first: T): [T, (value: T) => void] {
  const [value, setValue] = useState<T>(() => JSON.parse(localStorage.getItem(key) ?? "null") ?? first);
  const keep = (next: T) => {
    setValue(next);
    localStorage.setItem(key, JSON.stringify(next));
  };
  return [value, keep];
}

/** Follows server-sent events. False while the connection is lost. */
export function useEvents<T>(url: string, onEvent: (event: T) => void, onClosed: () => void): boolean {
  const [isLive, setLive] = useState(true);
  const [round, setRound] = useState(0);
  const receive = useEffectEvent(onEvent);
  const closed = useEffectEvent(onClosed);
  useEffect(() => {
    const source = new EventSource(url);
    let timer: number | undefined;
    source.onopen = () => setLive(true);
    source.onmessage = (message: MessageEvent<string>) => receive(JSON.parse(message.data) as T);
    source.onerror = () => {
      setLive(false);
      // After an answer that is no stream, such as a proxy's, the browser gives up.
      if (source.readyState !== EventSource.CLOSED) return;
      closed();
      timer = setTimeout(() => setRound((last) => last + 1), 3000);
    };
    return () => {
      source.close();
      clearTimeout(timer);
    };
  }, [url, round]);
  return isLive;
}
