from ._gallery import Gallery as Gallery
from ._results import Candidate as Candidate
from ._results import Enrolment as Enrolment
from ._results import Identification as Identification
from ._results import Refusal as Refusal
