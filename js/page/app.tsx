/** The frame around every screen: navigation, who is looking, and what just happened. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { setClock } from "./clock.ts";
import { guardDoubleClicks } from "./double-click.ts";
import { Problem } from "./parts/basics.tsx";
import { Icon, type IconName } from "./parts/icon.tsx";
import { NoticeBar } from "./parts/notice.tsx";
import { AboutMe } from "./screens/about-me.tsx";
import { Ask } from "./screens/ask.tsx";
import { SayWhatChanged } from "./screens/change.tsx";
import { countQuestions, Inbox } from "./screens/inbox.tsx";
import { Remembered } from "./screens/memory.tsx";
import { RecordScreen } from "./screens/record.tsx";
import { Rules } from "./screens/rules.tsx";
import { addressed, focusHeading, type Notice, SharedContext, usePromise, useRead } from "./state.ts";
import type { Call, Failure, Send, Viewer } from "./wire.ts";
import { who } from "./words.ts";
import "./styles/base.css";
import "./styles/frame.css";
import "./styles/parts.css";
import "./styles/timeline.css";

export interface Tab {
  path: string;
  label: string;
  icon: IconName;
  Screen: (props: { id?: string }) => JSX.Element;
}

const TABS: Tab[] = [
  { path: "#/", label: "Inbox", icon: "inbox", Screen: Inbox },
  { path: "#/change", label: "Say what changed", icon: "pen", Screen: SayWhatChanged },
  { path: "#/rules", label: "Rules", icon: "list", Screen: Rules },
  { path: "#/memory", label: "Memory", icon: "box", Screen: Remembered },
  { path: "#/me", label: "About me", icon: "person", Screen: AboutMe },
  { path: "#/ask", label: "Ask", icon: "search", Screen: Ask },
];

interface AppProps {
  send: Send;
  banner?: ComponentChildren;
  /** A screen to open on, before the usual ones. */
  home?: Tab;
}

export function App({ send, banner, home }: AppProps): JSX.Element {
  const [visit, setVisit] = useState(0);
  const [revision, setRevision] = useState(0);
  const [notice, setNotice] = useState<Notice>();
  const refresh = () => setRevision((last) => last + 1);
  // The last refusal of that kind, which has only the name read again.
  const [refused, setRefused] = useState("");
  const { viewer, failure } = useViewer(send, [revision, refused]);

  useLayoutEffect(() => {
    const follow = () => {
      setVisit((last) => last + 1);
      refresh();
      focusHeading();
    };
    addEventListener("hashchange", follow);
    // Time has passed while the page was out of sight, and someone else may have signed in.
    addEventListener("focus", refresh);
    return () => {
      removeEventListener("hashchange", follow);
      removeEventListener("focus", refresh);
    };
  }, []);
  useLayoutEffect(guardDoubleClicks, []);
  useEffect(() => {
    setNotice(undefined);
  }, [viewer?.actor]);

  if (!viewer) return <Problem failure={failure} retry={refresh} />;
  // Each call names the person on the screen, and is refused if someone else has signed in since.
  const call = ((op, args, signal) =>
    send({ op, args, viewer: viewer.actor }, signal).catch((failure: Failure) => {
      if (failure.path === "viewer") setRefused(`${viewer.actor} ${revision}`);
      throw failure;
    })) as Call;
  const announce = (told: Notice | string) => {
    setNotice(typeof told === "string" ? { message: told, tone: "good" } : told);
    refresh();
  };
  const tabs = home ? [home, ...TABS] : TABS;
  const path = location.hash.split("?")[0];
  const tab = path === "#/record" ? undefined : (tabs.find((tab) => tab.path === path) ?? tabs[0]);
  const Screen = tab?.Screen ?? RecordScreen;

  return (
    <SharedContext.Provider key={viewer.actor} value={{ call, viewer, revision, refresh, announce }}>
      <header class="masthead">
        <a class="brand" href={tabs[0]?.path}>
          <Icon name="check" />
          stillso
        </a>
        <Tabs tabs={tabs} current={tab} />
        <p class="viewer">
          Signed in as <strong>{who(viewer.actor)}</strong>
        </p>
      </header>
      <main tabIndex={-1}>
        {tab !== home && banner}
        <Screen key={`${visit} ${path}`} id={addressed().get("id") ?? undefined} />
      </main>
      <NoticeBar notice={notice} dismiss={() => setNotice(undefined)} />
    </SharedContext.Provider>
  );
}

/** Who is signed in. The last answer stays while the server is out of reach, so that nothing typed is lost. */
function useViewer(send: Send, inputs: unknown): { viewer?: Viewer; failure?: Failure } {
  const last = useRef<Viewer>(undefined);
  const { data, failure } = usePromise(async () => {
    const viewer = (await send({ op: "viewer", args: {} })) as Viewer;
    setClock(viewer.now);
    return viewer;
  }, inputs);
  last.current = data ?? last.current;
  return { viewer: last.current, failure };
}

function Tabs({ tabs, current }: { tabs: Tab[]; current?: Tab }): JSX.Element {
  const waiting = useRead(countQuestions, []).data ?? 0;
  return (
    <nav aria-label="Screens">
      {tabs.map(({ path, label, icon }) => (
        <a key={path} href={path} aria-current={path === current?.path ? "page" : undefined}>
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
