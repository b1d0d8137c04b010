import { type ReactNode, useState } from "react";

import { go, useAction, useLoad, useTitle } from "../hooks";
import { Card, Dialog, Faults, Field, Form, Icon, Pending, Words } from "../parts";
import { answer, type Api, server } from "../server";
import { UploadForm } from "../teach/UploadForm";
import { counted, dated, sentence } from "../words";

export function PuzzleList({
  titles,
  isSolved,
  onOpen,
}: {
  titles: string[];
  isSolved: (number: number) => boolean;
  onOpen: (number: number) => void;
}): ReactNode {
  return (
    <ol className="puzzles">
      {titles.map((title, index) => (
        <li key={index}>
          <button className={isSolved(index + 1) ? "solved" : ""} onClick={() => onOpen(index + 1)}>
            <span className="number">{isSolved(index + 1) ? <Icon name="tick" /> : index + 1}</span>
            {title}
            {isSolved(index + 1) && <span className="unseen">, solved</span>}
          </button>
        </li>
      ))}
    </ol>
  );
}

function Result({ scenario: { expected, yours, reason, is_exact } }: { scenario: Api["Scenario"] }): ReactNode {
  if (!expected && !yours && !reason) {
    return (
      <p className="notice good">
        {is_exact
          ? "Your model behaves exactly as the hidden one does."
          : "No difference was found. The search tries small scenarios only, so that is no proof."}
      </p>
    );
  }
  const both = expected && yours;
  return (
    <div className="notice bad">
      <p>
        <strong>The models differ.</strong> {(expected ?? yours) && "This is the shortest scenario found."}
      </p>
      {expected && <p>{both ? "The hidden model:" : "The hidden model passes this test, and yours does not:"}</p>}
      {expected && <pre>{expected}</pre>}
      {yours && <p>{both ? "Yours:" : "Your model passes this test, and the hidden one does not:"}</p>}
      {yours && <pre>{yours}</pre>}
      {reason && (
        <p>
          <Words text={sentence(reason)} />
        </p>
      )}
    </div>
  );
}

function HandedIn({
  homework,
  student,
  onClose,
}: {
  homework: number;
  student: Api["Progress"];
  onClose: () => void;
}): ReactNode {
  const { value, refusal } = useLoad(() =>
    answer(server.GET("/api/homework/{homework}/students/{student}", { params: { path: { homework, student: student.id } } })),
  );
  return (
    <Dialog title={`Last upload of ${student.name}`} onClose={onClose}>
      <div className="stack">
        <Faults refusal={refusal} />
        {value && <small>{dated(value.last.at)}</small>}
        {value && <Result scenario={value.last.scenario} />}
        {value?.files.map(({ name, text }) => (
          <pre key={name}>
            <b>{name}</b>
            {`\n${text}`}
          </pre>
        ))}
      </div>
    </Dialog>
  );
}

function Students({ id, homework }: { id: number; homework: Api["HomeworkDetail"] }): ReactNode {
  const { students, deadline } = homework;
  const [opened, open] = useState<Api["Progress"]>();
  return (
    <>
      {opened && <HandedIn homework={id} student={opened} onClose={() => open(undefined)} />}
      <table>
        <thead>
          <tr>
            <th>Student</th>
            <th>On time</th>
            <th>Late</th>
            {homework.kind === "exercise" && <th>Handed in</th>}
          </tr>
        </thead>
        <tbody>
          {students.map(({ name, done, uploads }, index) => (
            <tr key={name}>
              <td>{name}</td>
              <td>{`${done.filter((at) => at !== null && at <= deadline).length} of ${done.length}`}</td>
              <td>{done.filter((at) => at !== null && at > deadline).length}</td>
              {homework.kind === "exercise" && (
                <td>
                  {uploads ? (
                    <button className="small" onClick={() => open(students[index])}>
                      {counted(uploads, "upload")}
                    </button>
                  ) : (
                    "nothing"
                  )}
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

export function HomeworkPage({ id, user }: { id: number; user: Api["User"] }): ReactNode {
  const params = { path: { homework: id } };
  const loaded = useLoad(() => answer(server.GET("/api/homework/{homework}", { params })));
  const opening = useAction();
  const homework = loaded.value;
  useTitle(homework?.title);
  if (!homework) return <Pending loaded={loaded} />;
  const open = async (number: number) =>
    go(
      `/games/${(await answer(server.POST("/api/homework/{homework}/puzzles/{number}", { params: { path: { homework: id, number } } }))).id}`,
    );
  const move = (typed: (name: string) => string) =>
    answer(
      server.PUT("/api/homework/{homework}/deadline", { params, body: { deadline: new Date(typed("deadline")).getTime() } }),
    ).then(loaded.reload);
  return (
    <div className="page">
      {user.kind === "teacher" && <a href={`#/classes/${homework.class}`}>← Back to the class</a>}
      <h1>{homework.title}</h1>
      <p className="quiet">Due {dated(homework.deadline)}. Work after that is marked as late.</p>
      {homework.task && <p className="task">{homework.task}</p>}
      {homework.kind === "puzzles" ? (
        <Card title="Puzzles">
          <Faults refusal={opening.refusal} />
          <PuzzleList
            titles={homework.puzzles}
            isSolved={(number) => homework.done[number - 1] != null}
            onOpen={(number) => opening.run(() => open(number))}
          />
        </Card>
      ) : (
        <Card title="Your model">
          <p>Upload your model as often as you like. It is compared with your teacher’s, so use the names from the task.</p>
          <UploadForm
            button="Compare"
            send={(body) => answer(server.POST("/api/homework/{homework}/submissions", { params, body })).then(loaded.reload)}
          />
          <div className="stack" aria-live="polite">
            {homework.submissions.slice(0, 5).map(({ at, scenario }, index) => (
              <details key={at} open={index === 0}>
                <summary>{dated(at)}</summary>
                <Result scenario={scenario} />
              </details>
            ))}
          </div>
        </Card>
      )}
      {user.kind === "teacher" && (
        <Card title="Students">
          <Students id={id} homework={homework} />
          <Form button="Move the deadline" onSubmit={move}>
            <Field label="New deadline" name="deadline" type="datetime-local" required />
          </Form>
        </Card>
      )}
    </div>
  );
}
