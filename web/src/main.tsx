import "./styles/base.css";
import "./styles/pages.css";
import "./styles/diagram.css";
import "./styles/game.css";

import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";

import { GamePage } from "./game/GamePage";
import { go, useLoad, useRoute } from "./hooks";
import { Account, Join, LogIn, Welcome } from "./pages/Accounts";
import { Home } from "./pages/Home";
import { HomeworkPage } from "./pages/HomeworkPage";
import { RulesPage } from "./pages/RulesPage";
import { Pending } from "./parts";
import { answer, type Api, server } from "./server";
import { ClassPage } from "./teach/ClassPage";
import { Scoreboard } from "./teach/Scoreboard";

function page(route: string, session: Api["Session"], refresh: () => void): ReactNode {
  const [, name, first = "", second = ""] = route.split("/");
  const { user } = session;
  if (name === "rules") return <RulesPage />;
  if (name === "welcome") return <Welcome token={first} refresh={refresh} />;
  if (name === "join") return <Join code={first} user={user} refresh={refresh} />;
  if (!name) return <Home session={session} refresh={refresh} />;
  if (!user || name === "login") return <LogIn refresh={refresh} />;
  if (name === "games") return <GamePage id={Number(first)} session={session} />;
  if (name === "classes") return <ClassPage id={Number(first)} />;
  if (name === "scoreboard") return <Scoreboard classId={Number(first)} lesson={Number(second)} />;
  if (name === "homework") return <HomeworkPage id={Number(first)} user={user} />;
  if (name === "account") return <Account user={user} />;
  return <Home session={session} refresh={refresh} />;
}

function App(): ReactNode {
  const route = useRoute();
  const session = useLoad(() => answer(server.GET("/api/session")));
  const user = session.value?.user;
  const logOut = async () => {
    await server.DELETE("/api/session");
    // The next person at a shared computer gets no drafts.
    localStorage.clear();
    session.reload();
    go("/");
  };
  return (
    <>
      <header className="top">
        <a className="brand" href="#/">
          <img src="/icon.svg" alt="" /> Mutineer
        </a>
        <nav aria-label="Site">
          <a href="#/rules">How to play</a>
          {user && user.kind !== "guest" ? (
            <>
              <a href="#/account" className="name">
                {user.name}
              </a>
              <button onClick={() => void logOut()}>Log out</button>
            </>
          ) : (
            <a href="#/login">Log in</a>
          )}
        </nav>
      </header>
      <main key={`${route} ${user?.id}`}>
        {session.value ? page(route, session.value, session.reload) : <Pending loaded={session} />}
      </main>
    </>
  );
}

createRoot(document.getElementById("app") ?? document.body).render(<App />);
