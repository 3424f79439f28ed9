"""Headers in Spanish, French, German, Italian and Portuguese, without their accents. English ones count first."""

from nextstop.importing.account import Table

_SITES = (
    "lugar sitio atraccion establecimiento lieu site etablissement sehenswurdigkeit luogo attrazione local atracao "
    "estabelecimento"
)
_PEOPLE = (
    "usuario visitante cliente utilisateur visiteur client benutzer nutzer besucher kunde utente visitatore utilizador"
)


def _ids_of(nouns: str) -> str:
    forms = "{0}_id id_{0} id_de_{0} id_del_{0} id_do_{0} id_du_{0} codigo_{0} codice_{0}"
    return " ".join(map(forms.format, nouns.split()))


_PLACE_ID = _ids_of(f"{_SITES} ort")
_DETAILS = {
    "category": "categoria categorie kategorie rubrik rubro",
    "lat": "latitud latitudine breitengrad breite",
    "lon": "longitud longitudine langengrad laengengrad lange",
    "opening_hours": "horario horarios horario_de_apertura horario_de_funcionamento horaires horaires_d_ouverture "
    "heures_d_ouverture offnungszeiten oeffnungszeiten orario orari orari_di_apertura orario_di_apertura",
    "city": "ciudad municipio localidad ville commune stadt citta comune cidade",
}
_DATE = "fecha_de_visita fecha_visita date_de_visite besuchsdatum data_visita data_da_visita fecha datum data"

TRANSLATED: dict[Table, dict[str, str]] = {
    "places": {
        "place_id": f"{_PLACE_ID} clave codigo identificador identifiant kennung nummer codice identificativo",
        "name": "nombre nom nome denominacion denomination denominazione bezeichnung titulo titre titel titolo "
        f"{_SITES}",
        **_DETAILS,
        "category": f"{_DETAILS['category']} tipo tipologia typ art",
        "description": "descripcion descriptif beschreibung descrizione descricao",
        "dwell_minutes": "duracion duree dauer durata duracao",
        "address": "direccion domicilio adresse anschrift indirizzo endereco morada",
        "phone": "telefono telefon telefone",
        "website": "sitio_web pagina_web site_web site_internet webseite sito_web sito",
        "cuisine": "cocina kuche cucina cozinha",
        "image": "imagen foto bild immagine imagem",
    },
    "visits": {
        "user_id": f"{_ids_of(_PEOPLE)} {_PEOPLE}",
        "place_id": f"{_PLACE_ID} {_SITES} ort",
        "time": f"fecha_y_hora fecha_hora date_et_heure horodatage zeitpunkt data_e_ora data_e_hora data_hora "
        f"hora heure uhrzeit zeit ora {_DATE} data_avaliacao",
        "date": _DATE,
        "year": "ano annee jahr anno",
        "month": "mes mois monat mese",
        "day": "dia jour giorno",
        "left": "salida depart abreise partenza saida",
        "rating": "valoracion puntuacion calificacion estrellas etoiles bewertung sterne voto valutazione stelle nota "
        "estrelas",
        "text": "comentario resena opinion avis commentaire kommentar rezension recensione commento testo texto texte "
        "conteudo",
        **{name: headers for name, headers in _DETAILS.items() if name != "opening_hours"},
    },
}
