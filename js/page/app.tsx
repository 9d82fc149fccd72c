/** The frame around every screen: navigation, who is looking, and what just happened. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Problem } from "./parts/basics.tsx";
import { Icon, type IconName } from "./parts/icon.tsx";
import { Ask } from "./screens/ask.tsx";
import { SayWhatChanged } from "./screens/change.tsx";
import { Inbox } from "./screens/inbox.tsx";
import { Remembered } from "./screens/memory.tsx";
import { RecordScreen } from "./screens/record.tsx";
import { Rules } from "./screens/rules.tsx";
import { focusHeading, type Shared, SharedContext, usePromise, useRead } from "./state.ts";
import type { Call } from "./wire.ts";
import { who } from "./words.ts";
import "./styles/base.css";
import "./styles/frame.css";
import "./styles/parts.css";
import "./styles/timeline.css";

const TABS: { path: string; label: string; icon: IconName; Screen: (props: { id?: string }) => JSX.Element }[] = [
  { path: "#/", label: "Inbox", icon: "inbox", Screen: Inbox },
  { path: "#/change", label: "Say what changed", icon: "pen", Screen: SayWhatChanged },
  { path: "#/rules", label: "Rules", icon: "list", Screen: Rules },
  { path: "#/memory", label: "Memory", icon: "box", Screen: Remembered },
  { path: "#/ask", label: "Ask", icon: "search", Screen: Ask },
];

interface Notice {
  message: string;
  tone: "good" | "warn";
}

export function App({ call, banner }: { call: Call; banner?: ComponentChildren }): JSX.Element {
  const { data: viewer, failure } = usePromise(() => call("viewer", {}), []);
  const [hash, setHash] = useState(location.hash);
  const [revision, setRevision] = useState(0);
  const [notice, setNotice] = useState<Notice>();
  const refresh = () => setRevision((last) => last + 1);

  useLayoutEffect(() => {
    const follow = () => {
      setHash(location.hash);
      refresh();
      focusHeading();
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  useEffect(() => {
    const timer = notice?.tone === "good" ? setTimeout(() => setNotice(undefined), 8000) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);

  if (!viewer) return <Problem failure={failure} />;
  const announce: Shared["announce"] = (message, tone = "good") => {
    setNotice({ message, tone });
    refresh();
  };
  const [path, query] = hash.split("?");
  const id = new URLSearchParams(query).get("id") ?? undefined;
  const tab = path === "#/record" ? undefined : (TABS.find((tab) => tab.path === path) ?? TABS[0]);
  const Screen = tab?.Screen ?? RecordScreen;

  return (
    <SharedContext.Provider value={{ call, viewer, revision, announce }}>
      <header class="masthead">
        <a class="brand" href="#/">
          <Icon name="check" />
          stillso
        </a>
        <Tabs current={tab?.path} />
        <p class="viewer">
          Signed in as <strong>{who(viewer.actor)}</strong>
        </p>
      </header>
      <main tabIndex={-1}>
        {banner}
        <Screen key={hash} id={id} />
      </main>
      <div role="status" class="notices">
        {notice && (
          <p class={`notice ${notice.tone}`}>
            <Icon name={notice.tone === "good" ? "check" : "alert"} />
            <span>{notice.message}</span>
            <button type="button" class="quiet" aria-label="Dismiss" onClick={() => setNotice(undefined)}>
              <Icon name="cross" />
            </button>
          </p>
        )}
      </div>
    </SharedContext.Provider>
  );
}

function Tabs({ current }: { current?: string }): JSX.Element {
  const waiting = useRead((call) => call("inbox", { limit: 1 }), []).data?.total ?? 0;
  return (
    <nav aria-label="Screens">
      {TABS.map(({ path, label, icon }) => (
        <a key={path} href={path} aria-current={path === current ? "page" : undefined}>
          <Icon name={icon} />
          <span>{label}</span>
          {path === "#/" && waiting > 0 && (
            <span class="tally">
              {waiting > 99 ? "99+" : waiting}
              <span class="unseen"> waiting</span>
            </span>
          )}
        </a>
      ))}
    </nav>
  );
}
