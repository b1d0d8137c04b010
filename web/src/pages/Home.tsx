import type { ReactNode } from "react";

import { go, useAction, useKept, useLoad, useTitle } from "../hooks";
import { Card, Faults, Field, Form, Icon, ROLE_ICONS, Switch } from "../parts";
import { answer, type Api, server } from "../server";
import { dated } from "../words";
import { LogInForm } from "./Accounts";
import { PuzzleList } from "./HomeworkPage";

type Opponent = Pick<Api["Challenge"], "strength" | "level">;

export function HomeworkList({ homework, showsDone }: { homework: Api["HomeworkLink"][]; showsDone: boolean }): ReactNode {
  return (
    <ul className="links">
      {homework.map(({ id, title, deadline, done, parts }) => (
        <li key={id}>
          <a href={`#/homework/${id}`}>{title}</a>
          <small>due {dated(deadline)}</small>
          {showsDone && (
            <span className={done === parts ? "tag good" : "tag"}>{done === parts ? "done" : `${done} of ${parts}`}</span>
          )}
        </li>
      ))}
    </ul>
  );
}

function Games({ title, games }: { title: string; games: Api["GameLink"][] }): ReactNode {
  if (!games.length) return null;
  return (
    <Card title={title}>
      <ul className="links">
        {games.map(({ id, title, role, is_over }) => (
          <li key={id}>
            <span className={role}>
              <Icon name={ROLE_ICONS[role]} />
            </span>
            <a href={`#/games/${id}`}>{title}</a>
            <span className={is_over ? "tag" : `tag ${role}`}>
              {is_over ? "over" : { attacker: "you attack", defender: "you defend", both: "you do both" }[role]}
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Classes({ classes }: { classes: Api["Class"][] }): ReactNode {
  const create = async (typed: (name: string) => string) =>
    go(`/classes/${(await answer(server.POST("/api/classes", { body: { name: typed("name") } }))).id}`);
  return (
    <Card title="Your classes">
      <ul className="links">
        {classes.map(({ id, name }) => (
          <li key={id}>
            <a href={`#/classes/${id}`}>{name}</a>
          </li>
        ))}
      </ul>
      <Form button="Create class" onSubmit={create}>
        <Field label="Name of a new class" name="name" required maxLength={80} />
      </Form>
    </Card>
  );
}

function Practice({ session, solved, refresh }: { session: Api["Session"]; solved: number[]; refresh: () => void }): ReactNode {
  const [opponent, setOpponent] = useKept<Opponent>("opponent", { strength: "medium", level: "easy" });
  const action = useAction();
  const open = (create: () => Promise<Api["Created"]>) =>
    action.run(async () => {
      if (!session.user) await answer(server.POST("/api/guests"));
      const { id } = await create().finally(refresh);
      go(`/games/${id}`);
    });
  const play = (model: number, role: Api["Role"]) =>
    open(() => answer(server.POST("/api/games", { body: { model, role, ...opponent } })));
  const settings = (
    <div className="row">
      <Switch
        label="The bot's strength"
        value={opponent.strength}
        options={[
          ["weak", "Weak"],
          ["medium", "Medium"],
          ["strong", "Strong"],
        ]}
        onChange={(strength) => setOpponent({ ...opponent, strength })}
      />
      <Switch
        label="Level"
        value={opponent.level}
        options={[
          ["easy", "Easy"],
          ["hard", "Hard"],
        ]}
        onChange={(level) => setOpponent({ ...opponent, level })}
      />
    </div>
  );
  return (
    <>
      <Card title="Play a bot" aside={settings}>
        <Faults refusal={action.refusal} />
        <div className="examples" aria-busy={action.isBusy}>
          {session.examples.map(({ id, name, about }) => (
            <article key={id} aria-label={name}>
              <h3>{name}</h3>
              <p>{about}</p>
              <div className="row">
                <button className="primary defender" onClick={() => play(id, "defender")}>
                  <Icon name="shield" /> Defend
                </button>
                <button className="primary attacker" onClick={() => play(id, "attacker")}>
                  <Icon name="bug" /> Attack
                </button>
              </div>
            </article>
          ))}
        </div>
      </Card>
      <Card
        title="Learn with puzzles"
        aside={
          <small>
            {solved.length ? `${new Set(solved).size} of ${session.course.length} solved` : "New here? Start with the first."}
          </small>
        }
      >
        <PuzzleList
          titles={session.course}
          isSolved={(number) => solved.includes(number)}
          onOpen={(number) => open(() => answer(server.POST("/api/course/{number}", { params: { path: { number } } })))}
        />
      </Card>
    </>
  );
}

export function Home({ session, refresh }: { session: Api["Session"]; refresh: () => void }): ReactNode {
  const { user } = session;
  const isMember = user?.kind === "student" || user?.kind === "teacher";
  const { value: home, refusal } = useLoad(
    async () => (user ? answer(server.GET("/api/home")) : undefined),
    user?.kind === "student" ? 4 : undefined,
  );
  const isCurrent = (game: Api["GameLink"]) => game.is_in_class && !game.is_over;
  useTitle(undefined);
  return (
    <div className="page">
      {isMember ? (
        <h1>Hello, {user.name}</h1>
      ) : (
        <div className="hero">
          <h1>Would your tests notice a mistake?</h1>
          <p>
            <b className="attacker">Attackers</b> hide small mistakes in a model. <b className="defender">Defenders</b> write the
            tests that catch them. Each mistake is one point, for one side or the other.
          </p>
        </div>
      )}
      <Faults refusal={refusal} />
      {user?.kind === "teacher" && home && <Classes classes={home.classes} />}
      <Games title="Your class is playing" games={home?.games.filter(isCurrent) ?? []} />
      {user?.kind === "student" && home && (
        <Card title={home.classes.map(({ name }) => name).join(", ") || "No class"} aside={<a href="#/join">Join a class</a>}>
          <HomeworkList homework={home.homework} showsDone />
          {!home.games.some(isCurrent) && <p className="quiet">A game appears here as soon as your teacher creates it.</p>}
        </Card>
      )}
      {user || session.allows_guests ? (
        <Practice session={session} solved={home?.solved ?? []} refresh={refresh} />
      ) : (
        <Card title="Log in">
          <LogInForm refresh={refresh} />
        </Card>
      )}
      <Games title="Your games" games={home?.games.filter((game) => !isCurrent(game)) ?? []} />
      {!isMember && (
        <Card title="In a class?">
          <p>
            <a href="#/join">Join it with your teacher’s code.</a>
            {!session.has_teacher && " To teach, open the link that the server printed when it started."}
          </p>
        </Card>
      )}
    </div>
  );
}
