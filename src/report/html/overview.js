// The parts that do not depend on the state: the figures, the blockers and the libraries.

function drawFigures() {
  const { translated, error, warning, note } = tree.counts;
  const card = (tone, label, figure, ...details) =>
    element("div", `card ${tone}`, element("small", "", label), element("strong", "", figure), details);
  const remark = (text) => element("small", "", text);
  const [ready, review, blocked] = ["ready", "warning", "error"].map(
    (tone) => files.filter((file) => toneOf(file.counts) === tone).length,
  );
  byId("figures").append(
    card(overview.unread.length ? "warning" : "", "Translated automatically", overview.share ?? "No CUDA",
      bar([["ready", translated], ["error", error]]),
      remark(`${number(translated)} of ${counted(translated + error, "place")}`)),
    card("", "Files ready as translated", `${number(ready)} of ${number(files.length)}`,
      bar([["ready", ready], ["warning", review], ["error", blocked]]),
      remark(`${number(review)} to review, ${number(blocked)} to edit`)),
    card(error ? "error" : "ready", "Errors", number(error), remark("will not compile")),
    card(warning ? "warning" : "ready", "Warnings", number(warning), remark(`may differ; ${counted(note, "note")}`)),
  );
}

function drawUnreadNotice() {
  const paths = overview.unread;
  if (!paths.length) return;
  const names = paths.slice(0, 5).join(", ") + (paths.length > 5 ? ", …" : "");
  byId("figures").append(element("p", "card notice warning",
    `${counted(paths.length, "path")} could not be read, and the figures leave out: ${names}`));
}

function drawLibraries() {
  const draw = ({ name, rocm, isSupported, files }) =>
    element("div", "row", element("span", "", name),
      isSupported ? element("code", "faint", rocm ? `${rocm}/` : "translated") : element("span", "badge error", "no counterpart"),
      element("span", "count", number(files)));
  byId("libraries").append(paged(overview.libraries, 12, draw, "No CUDA library is used."));
}

function drawBlockers() {
  const maxFileCount = overview.blockers[0]?.files;
  const draw = (blocker, index) => {
    const showFindings = () => {
      navigate({ ...CLEARED_FILTERS, tab: "findings", blocker: index });
      byId("tab-findings").focus();
    };
    return element("div", "blocker",
      element("div", "row", button("link", showFindings, prose(blocker.title)),
        element("b", "count", counted(blocker.files, "file"))),
      bar([["error", blocker.files], ["", maxFileCount - blocker.files]]),
      element("small", "", `${counted(blocker.places, "place")}. `, nextStep(blocker)));
  };
  const emptyText = overview.unread.length ? "No error in the files that were read." : "Nothing blocks the port.";
  byId("blockers").append(paged(overview.blockers, 6, draw, emptyText));
}
