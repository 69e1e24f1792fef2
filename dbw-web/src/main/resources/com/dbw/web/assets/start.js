// Runs before the first paint: sets the theme, and leads an old bookmark to this run's token.
// Unlike a cookie, local storage belongs to one port, so no other server on the machine sees it.
{
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? "";

  const [, token = "", view = ""] = location.pathname.split("/");
  const follow = () => {
    const latest = localStorage.getItem("token");
    if (latest && latest !== token && ["", "row", "table", "marks"].includes(view)) {
      location.replace(`/${latest}/${view}${location.search}`);
    }
  };
  if ("locked" in root.dataset) {
    follow();
  } else {
    localStorage.setItem("token", token);
  }
  addEventListener("storage", (event) => event.key === "token" && follow());
}
