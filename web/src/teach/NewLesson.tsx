import { type ReactNode, useState } from "react";

import { go } from "../hooks";
import { Choice, Field, Form } from "../parts";
import { answer, type Api, server } from "../server";

export function ModelChoice({
  models,
  value,
  onChange,
}: {
  models: Api["Model"][];
  value: number;
  onChange: (model: number) => void;
}): ReactNode {
  return (
    <Choice
      label="Model"
      value={String(value)}
      options={models.map(({ id, name }) => [String(id), name] as const)}
      onChange={(id) => onChange(Number(id))}
    />
  );
}

export function NewLesson({ id, detail }: { id: number; detail: Api["ClassDetail"] }): ReactNode {
  const [chosen, setModel] = useState<number>();
  const [mode, setMode] = useState<Api["Mode"]>("teams");
  const [level, setLevel] = useState<Api["Level"]>("easy");
  const [pace, setPace] = useState<Api["Pace"]["kind"]>("rounds");
  const model = chosen ?? detail.models[0]?.id ?? 0;
  const create = async (typed: (name: string) => string, data: FormData) => {
    const number = (name: string, unit = 1) => (typed(name) === "" ? null : Math.round(Number(typed(name)) * unit));
    const body: Api["NewLesson"] = {
      model,
      mode,
      level,
      size: number("size") ?? 2,
      most_edits: number("edits"),
      claim_seconds: number("claim", 60),
      absent: data.getAll("absent").map(Number),
      pace:
        pace === "rounds"
          ? {
              kind: pace,
              rounds: number("rounds"),
              mutants: number("mutants"),
              steps: number("steps"),
              turn_seconds: number("turn", 60),
            }
          : {
              kind: pace,
              seconds: number("minutes", 60),
              grace_seconds: number("grace", 60) ?? number("minutes", 6) ?? 180,
              moves: number("moves"),
            },
    };
    go(
      `/scoreboard/${id}/${(await answer(server.POST("/api/classes/{class}/lessons", { params: { path: { class: id } }, body }))).id}`,
    );
  };
  const count = { type: "number", min: 1 };
  const minutes = { type: "number", min: 0, step: "any" };
  return (
    <Form button="Create games" onSubmit={create}>
      <div className="fields">
        <ModelChoice models={detail.models} value={model} onChange={setModel} />
        <Choice
          label="Mode"
          value={mode}
          options={[
            ["teams", "Teams"],
            ["everyone", "All against all"],
          ]}
          onChange={setMode}
        />
        <Field
          key={mode}
          label={mode === "teams" ? "Players in a team" : "Players in a game"}
          name="size"
          {...count}
          required
          defaultValue={mode === "teams" ? 2 : 4}
        />
        <Choice
          label="Level"
          value={level}
          options={[
            ["easy", "Easy"],
            ["hard", "Hard"],
          ]}
          onChange={setLevel}
        />
        <Choice
          label="Play"
          value={pace}
          options={[
            ["rounds", "In rounds"],
            ["free", "Free play"],
          ]}
          onChange={setPace}
        />
        {pace === "rounds" ? (
          <Field key="turn" label="Minutes for a turn" name="turn" {...minutes} defaultValue={4} placeholder="no limit" />
        ) : (
          <Field
            key="minutes"
            label="Minutes for the game"
            name="minutes"
            {...minutes}
            defaultValue={30}
            placeholder="no limit"
          />
        )}
      </div>
      <details>
        <summary>Limits</summary>
        <div className="fields" key={pace}>
          {pace === "rounds" ? (
            <>
              <Field label="Rounds" name="rounds" {...count} placeholder="to suit the model" />
              <Field label="Mutants in a round" name="mutants" {...count} placeholder="to suit the model" />
              <Field label="Test steps in all" name="steps" {...count} placeholder="tuned to be fair" />
            </>
          ) : (
            <>
              <Field label="Last minutes without attacks" name="grace" {...minutes} placeholder="a tenth of the game" />
              <Field label="Moves for each player" name="moves" {...count} placeholder="no limit" />
            </>
          )}
          <Field label="Edits in a mutant" name="edits" {...count} placeholder="2" />
          <Field label="Minutes to answer a claim" name="claim" {...minutes} placeholder="3" />
        </div>
      </details>
      <details>
        <summary>Who is absent?</summary>
        <div className="fields">
          {detail.students.map((student) => (
            <label key={student.id} className="tick">
              <input type="checkbox" name="absent" value={student.id} /> {student.name}
            </label>
          ))}
        </div>
      </details>
    </Form>
  );
}
