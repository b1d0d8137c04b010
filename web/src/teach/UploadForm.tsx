import { type ReactNode, useState } from "react";

import { Field, Form } from "../parts";
import { type Api, encodeFiles } from "../server";

export function UploadForm({ button, send }: { button: string; send: (upload: Api["Upload"]) => Promise<unknown> }): ReactNode {
  const [isMerode, setMerode] = useState(false);
  const submit = async (typed: (name: string) => string, data: FormData) =>
    send({ files: await encodeFiles(data.getAll("files") as File[]), part: typed("part") });
  return (
    <Form button={button} onSubmit={submit}>
      <Field
        label="Model file"
        name="files"
        type="file"
        multiple
        required
        note="Mermaid, PlantUML, DOT, USE or MERLIN; or Ecore or UML, with any .ocl files."
        onChange={(event) => setMerode(/\.mxp$/i.test(event.target.value))}
      />
      {isMerode && <Field label="Only the life cycle of" name="part" note="A type’s name, or nothing for the whole model." />}
    </Form>
  );
}
