import { type ReactNode, useState } from "react";

import { go, useAction, useTitle } from "../hooks";
import { Card, Faults, Field, Form } from "../parts";
import { answer, type Api, server } from "../server";

function Alone({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useTitle(title);
  return (
    <div className="page narrow">
      <h1>{title}</h1>
      {children}
    </div>
  );
}

function NewAccount(): ReactNode {
  return (
    <>
      <Field
        label="Your name"
        name="name"
        required
        maxLength={80}
        autoComplete="username"
        note="Others see it, and you log in with it."
      />
      <Field
        label="New password"
        name="password"
        type="password"
        required
        minLength={8}
        autoComplete="new-password"
        note="At least 8 characters."
      />
    </>
  );
}

function entered(refresh: () => void): void {
  refresh();
  go("/");
}

export function LogInForm({ refresh }: { refresh: () => void }): ReactNode {
  const logIn = async (typed: (name: string) => string) => {
    await answer(server.POST("/api/session", { body: { name: typed("name"), password: typed("password") } }));
    refresh();
    if (location.hash === "#/login") go("/");
  };
  return (
    <Form button="Log in" onSubmit={logIn}>
      <Field label="Name" name="name" required autoComplete="username" />
      <Field label="Password" name="password" type="password" required autoComplete="current-password" />
    </Form>
  );
}

export function LogIn({ refresh }: { refresh: () => void }): ReactNode {
  return (
    <Alone title="Log in">
      <div className="card">
        <LogInForm refresh={refresh} />
      </div>
      <p>
        No account yet? <a href="#/join">Join a class with its code.</a>
      </p>
    </Alone>
  );
}

export function Join({ code, user, refresh }: { code: string; user: Api["Session"]["user"]; refresh: () => void }): ReactNode {
  const hasAccount = user?.kind === "student";
  const join = async (typed: (name: string) => string) => {
    const body = { code: typed("code"), name: typed("name"), password: typed("password") };
    await (hasAccount
      ? answer(server.POST("/api/memberships", { body: { code: body.code } }))
      : answer(server.POST("/api/students", { body })));
    entered(refresh);
  };
  return (
    <Alone title="Join a class">
      <div className="card">
        <Form button="Join" onSubmit={join}>
          <Field label="Join code" name="code" required defaultValue={code} autoCapitalize="characters" autoComplete="off" />
          {!hasAccount && <NewAccount />}
        </Form>
      </div>
      {!hasAccount && (
        <p>
          If you have an account, <a href="#/login">log in</a> first.
        </p>
      )}
    </Alone>
  );
}

export function Welcome({ token, refresh }: { token: string; refresh: () => void }): ReactNode {
  const enrol = async (typed: (name: string) => string) => {
    await answer(server.POST("/api/teachers", { body: { code: token, name: typed("name"), password: typed("password") } }));
    entered(refresh);
  };
  return (
    <Alone title="Become a teacher">
      <div className="card">
        <Form button="Create my account" onSubmit={enrol}>
          <NewAccount />
        </Form>
      </div>
    </Alone>
  );
}

export function Account({ user }: { user: Api["User"] }): ReactNode {
  const [isChanged, setChanged] = useState(false);
  const [link, setLink] = useState<string>();
  const inviting = useAction();
  const change = async (typed: (name: string) => string) => {
    await answer(server.PUT("/api/password", { body: { old: typed("old"), new: typed("new") } }));
    setChanged(true);
  };
  const invite = async () => setLink(`${location.origin}/#/welcome/${(await answer(server.POST("/api/invitations"))).token}`);
  return (
    <Alone title={user.name}>
      <Card title="Your password">
        {isChanged ? (
          <p className="notice good" role="status">
            Your password is changed.
          </p>
        ) : (
          <Form button="Change it" onSubmit={change}>
            <Field label="Old password" name="old" type="password" required autoComplete="current-password" />
            <Field label="New password" name="new" type="password" required minLength={8} autoComplete="new-password" />
          </Form>
        )}
      </Card>
      {user.kind === "teacher" && (
        <Card title="Another teacher">
          <p>A colleague gets classes of their own. The link works once, within a week.</p>
          {link ? (
            <Field label="Invitation" readOnly value={link} onFocus={(event) => event.target.select()} />
          ) : (
            <button onClick={() => inviting.run(invite)}>Make a link</button>
          )}
          <Faults refusal={inviting.refusal} />
        </Card>
      )}
    </Alone>
  );
}
