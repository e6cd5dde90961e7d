"""What rosters and gradebooks call their columns, in the languages that LMSs write most often."""

from __future__ import annotations

from autograder.gradebook.tables import Spreadsheet, heading_key

# Each as its `heading_key`, and in order of preference where a file has several for one field.
_PERSON_HEADINGS = {
    "name": "fullname studentname name displayname student vollstandigername nomcomplet "
    "nombrecompleto nomecompleto volledigenaam naam nom",
    "first": "firstname first givenname givennames forename vorname prenom voornaam nombre nome",
    "last": "lastname last surname familyname nachname nomdefamille apellidos apellido cognome "
    "sobrenome apelido achternaam",
    "email": "email emailaddress studentemail mail emailadresse adressedecourriel courriel "
    "direcciondecorreo correoelectronico enderecodeemail indirizzoemail emailadres",
    "sid": "sid sisuserid orgdefinedid studentid studentnumber studentno idnumber "
    "matriculationnumber matrikelnummer matrikelnr idnummer studentnummer numerodidentification "
    "numerodeid iddeestudiante matricola id",
    "username": "username sisloginid loginid login netid userid benutzername anmeldename "
    "nomdutilisateur nombredeusuario nomedeusuario nomedousuario nomeutente gebruikersnaam",
    "github": "githubusername githublogin github",
    "any": "rosteridentifier identifier",
    "role": "role roles",
    "team": "team teamname group groupname gruppe groupe grupo gruppo groep",
}
_FIELDS = {name: field for field, names in _PERSON_HEADINGS.items() for name in names.split()}


def person_heading(text: str) -> str | None:
    """Return the `heading_key` of a heading that says who a row is about, or else None."""
    name = heading_key(text)
    return name if _FIELDS.get(name) not in (None, "team") else None


def person_columns(sheet: Spreadsheet) -> dict[str, int]:
    """Return the position of the best column for each field that the sheet has a heading for."""
    names = [heading_key(text) for text in sheet.header]
    columns: dict[str, int] = {}
    for name, field in _FIELDS.items():
        if name in names:
            columns.setdefault(field, names.index(name))
    if "first" in columns and "last" not in columns and "name" in columns:
        columns["last"] = columns.pop("name")
    return columns
