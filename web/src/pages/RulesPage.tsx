import type { ReactNode } from "react";

import { useTitle } from "../hooks";
import { Card } from "../parts";

export function RulesPage(): ReactNode {
  useTitle("How to play");
  return (
    <div className="page prose">
      <h1>How to play</h1>
      <p>
        A <b>mutant</b> is the model with a small mistake in it. A <b>test</b> is some steps, and what must come of them. A test{" "}
        <b>kills</b> a mutant if it passes on the model and fails on the mutant.
      </p>
      <Card title="Attacking">
        <p>
          Click a line or a box to change it. Drag from one box to another to add a transition or a dependency, or drag a line
          onto a box to retarget it. Look for what no test tries, and for what takes many steps to reach.
        </p>
        <p>By keyboard: Tab moves through the diagram, Enter opens an element, Delete removes it, and Ctrl+Z undoes.</p>
        <p>
          A mutant is refused, at no cost, if it has too many edits, repeats another, breaks the model’s rules, or is proved to
          behave like the model.
        </p>
      </Card>
      <Card title="Defending">
        <p>
          Click steps, or type them with a comma or a new line between them. Then say what the real model does. You can state an
          outcome after any step, and one test can kill several mutants.
        </p>
        <pre>{"register, upgrade => lowPriority\noperate => error"}</pre>
        <p>A test that is wrong on the model is not added, but its steps are spent.</p>
      </Card>
      <Card title="Rounds and points">
        <p>
          In each round the attackers make a few mutants, and then the defenders spend steps. A killed mutant is the defenders’
          point. One that is alive after their turn is the attackers’. Steps that you save carry over.
        </p>
        <p>
          In free play both sides move at once. A mutant gains a point for each test that reaches it and misses, and its killer
          gains one more than that.
        </p>
      </Card>
      <Card title="Claims">
        <p>
          Some mutants of class models behave exactly like the model, and the server cannot always prove it. A defender may claim
          that. The attacker must then kill their own mutant in time, or it is void. A claim that is lost costs steps, or a point
          in free play.
        </p>
      </Card>
      <Card title="Easy and Hard">
        <p>
          On Easy everything is visible. On Hard, defenders see only where a live mutant is, and attackers see only what the tests
          cover.
        </p>
      </Card>
    </div>
  );
}
